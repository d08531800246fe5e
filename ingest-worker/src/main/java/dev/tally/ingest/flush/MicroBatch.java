package dev.tally.ingest.flush;

import dev.tally.batch.Batch;
import dev.tally.event.Rejection;
import dev.tally.ingest.log.DeadLetterSink;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that is flushed or dropped together: the sums, the dead letters, and what became of each new record. */
public final class MicroBatch {
    private static final int MAX_LETTERS = 10_000;
    private static final int MAX_LETTER_BYTES = 8 << 20;

    public final Batch sums;
    public final List<DeadLetterSink.Letter> letters = new ArrayList<>();
    /** Counted records that retention may expire, by their newest period. */
    public final Map<Integer, Long> oldRecords = new HashMap<>();

    /** Those that turn out to be expired are among the counted. */
    long counted;

    long filtered;
    long duplicates;
    public long events;
    /** Records that are not new, but that some shard lacked. */
    public long recounted;

    final Map<Rejection.Reason, Long> optionalFaults = new EnumMap<>(Rejection.Reason.class);

    private long letterBytes;

    public MicroBatch(Batch sums) {
        this.sums = sums;
    }

    public void note(RecordOutcome outcome) {
        switch (outcome) {
            case COUNTED, EXPIRED -> counted++;
            case FILTERED -> filtered++;
            case DUPLICATE -> duplicates++;
        }
    }

    public void reject(DeadLetterSink.Letter letter) {
        letters.add(letter);
        letterBytes += letter.bytes();
    }

    public void noteOptionalFaults(List<Rejection> faults) {
        for (int i = 0; i < faults.size(); i++) {
            optionalFaults.merge(faults.get(i).reason(), 1L, Long::sum);
        }
    }

    public boolean isFull() {
        return sums.isFull() || letterBytes >= MAX_LETTER_BYTES || letters.size() >= MAX_LETTERS;
    }

    public void clear() {
        sums.clear();
        letters.clear();
        oldRecords.clear();
        counted = 0;
        filtered = 0;
        duplicates = 0;
        events = 0;
        recounted = 0;
        optionalFaults.clear();
        letterBytes = 0;
    }
}
