package dev.tally.store.format;

import java.util.List;
import java.util.Objects;

/** How far one shard has counted one partition. */
public final class Position {
    public static final int NO_EPOCH = -1;

    private final long offset;
    private final int epoch;
    private final MappingHistory history;
    private final String historyDigest;
    private final SchemaRefusals refusals;
    private final String text;

    /** The offset is the next to count, and the epoch is the leader's for the record before it. */
    public Position(long offset, int epoch, MappingHistory history) {
        this(offset, epoch, history, MappingHistory.digest(history.text()), SchemaRefusals.NONE);
    }

    private Position(long offset, int epoch, MappingHistory history, String historyDigest, SchemaRefusals refusals) {
        this.refusals = refusals;
        this.offset = offset;
        this.epoch = epoch;
        this.history = history;
        this.historyDigest = historyDigest;
        text = offset + " " + epoch + " " + historyDigest;
    }

    public static Position parse(String text, String historyText, String refusalsText) {
        String[] words = text.split(" ", -1);
        return new Position(
                Long.parseLong(words[0]),
                Integer.parseInt(words[1]),
                MappingHistory.parse(historyText),
                words[2],
                SchemaRefusals.parse(refusalsText));
    }

    /** From its {@link #wholeText}. */
    public static Position parseWhole(String text) {
        String[] lines = text.split("\n", -1);
        return parse(lines[0], lines[1], lines[2]);
    }

    public String wholeText() {
        return text + "\n" + history.text() + "\n" + refusals.text();
    }

    public Position at(long newOffset, int newEpoch) {
        return new Position(newOffset, newEpoch, history, historyDigest, refusals);
    }

    public Position withHistory(MappingHistory newHistory) {
        return new Position(offset, epoch, newHistory).withRefusals(refusals);
    }

    /** Keeps those that lie below the offset. */
    public Position withRefusals(SchemaRefusals all) {
        return new Position(offset, epoch, history, historyDigest, all.below(offset));
    }

    public SchemaRefusals refusals() {
        return refusals;
    }

    public long offset() {
        return offset;
    }

    public int epoch() {
        return epoch;
    }

    public MappingHistory history() {
        return history;
    }

    /** Whether the other has come at least as far, and judged every record up to here alike. */
    public boolean isContinuedBy(Position other) {
        List<MappingHistory.Span> counted = history.spansBelow(offset);
        return other.offset >= offset
                && (counted.isEmpty()
                        || (counted.equals(other.history.spansBelow(offset))
                                && refusals.agreesWith(other.refusals, offset)));
    }

    public boolean sharesHistory(Position other) {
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
