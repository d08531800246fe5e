package dev.tally.ingest.read;

import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.RejectedAt;
import java.util.List;

/** Keeps a new store with a wrong setting from turning a whole topic into dead letters. */
public final class FormatGuard {
    /** Fewer bad records than this may be just that. */
    private static final int ENOUGH = 5;

    private boolean armed;
    private int letThrough;

    public FormatGuard(boolean armed) {
        this.armed = armed;
    }

    /** For good, once a record has been read or the store is seen to hold counts. */
    public void disarm() {
        armed = false;
    }

    /** Whether these letters should wait for a readable record to turn up. */
    public boolean holdsBack(List<DeadLetterSink.Letter> letters) {
        return armed && !letters.isEmpty();
    }

    /** Call when there is nothing more to wait for. Returns whether the letters are too many to be chance. */
    public boolean exceedsThreshold(List<DeadLetterSink.Letter> letters) {
        return letThrough + letters.size() >= ENOUGH;
    }

    public void flushed(List<DeadLetterSink.Letter> letters) {
        letThrough += armed ? letters.size() : 0;
    }

    public SettingException refusal(List<DeadLetterSink.Letter> letters) {
        DeadLetterSink.Letter first = letters.get(0);
        RejectedAt place = first.places().get(first.places().size() - 1);
        Rejection.Reason reason = first.reason();
        String likely = switch (reason) {
            case UNKNOWN_FORMAT, UNKNOWN_SCHEMA, MALFORMED -> "--wire, --schema and --registry";
            case OUT_OF_RANGE -> "the ranges";
            default -> "the topic's mapping under topics: in --config";
        };
        return new SettingException(
                "None of the first " + (letThrough + letters.size()) + " records can be counted (" + place.partition()
                        + " at " + place.offset() + ": " + reason.label() + ": " + first.detail() + "). Check " + likely
                        + "; or, if they really are bad, run with --reject-unreadable");
    }
}
