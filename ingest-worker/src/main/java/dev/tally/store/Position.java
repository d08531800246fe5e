package dev.tally.store;

import java.util.List;
import java.util.Objects;

/** How far one shard has counted one partition. */
public final class Position {
    public static final int NO_EPOCH = -1;

    private final long offset;
    private final int epoch;
    private final History history;
    private final String historyDigest;
    private final Refusals refusals;
    private final String text;

    /** The offset is the next to count, and the epoch is the leader's for the record before it. */
    public Position(long offset, int epoch, History history) {
        this(offset, epoch, history, History.digest(history.text()), Refusals.NONE);
    }

    private Position(long offset, int epoch, History history, String historyDigest, Refusals refusals) {
        this.refusals = refusals;
        this.offset = offset;
        this.epoch = epoch;
        this.history = history;
        this.historyDigest = historyDigest;
        text = offset + " " + epoch + " " + historyDigest;
    }

    static Position parse(String text, String historyText, String refusalsText) {
        String[] words = text.split(" ", -1);
        return new Position(
                Long.parseLong(words[0]),
                Integer.parseInt(words[1]),
                History.parse(historyText),
                words[2],
                Refusals.parse(refusalsText));
    }

    /** From its {@link #wholeText}. */
    static Position parseWhole(String text) {
        String[] lines = text.split("\n", -1);
        return parse(lines[0], lines[1], lines[2]);
    }

    String wholeText() {
        return text + "\n" + history.text() + "\n" + refusals.text();
    }

    public Position at(long newOffset, int newEpoch) {
        return new Position(newOffset, newEpoch, history, historyDigest, refusals);
    }

    public Position under(History newHistory) {
        return new Position(offset, epoch, newHistory).refusing(refusals);
    }

    /** Keeps those that lie below the offset. */
    public Position refusing(Refusals all) {
        return new Position(offset, epoch, history, historyDigest, all.below(offset));
    }

    public Refusals refusals() {
        return refusals;
    }

    public long offset() {
        return offset;
    }

    public int epoch() {
        return epoch;
    }

    public History history() {
        return history;
    }

    /** Whether the other has come at least as far, and judged every record up to here alike. */
    public boolean isContinuedBy(Position other) {
        List<History.Span> counted = history.spansBelow(offset);
        return other.offset >= offset
                && (counted.isEmpty()
                        || (counted.equals(other.history.spansBelow(offset))
                                && refusals.agreesWith(other.refusals, offset)));
    }

    boolean sharesHistory(Position other) {
        return historyDigest.equals(other.historyDigest);
    }

    /** As it is stored and compared. */
    @Override
    public String toString() {
        return text;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Position position && text.equals(position.text) && refusals.equals(position.refusals);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(text);
    }
}
