package dev.tally.store;

import java.util.Objects;

/** How far one shard has counted one partition. */
public final class Position {
    public static final int NO_EPOCH = -1;

    private final long offset;
    private final int epoch;
    private final History history;
    private final String historyDigest;
    private final String text;

    /** The offset is the next to count, and the epoch is the leader's for the record before it. */
    public Position(long offset, int epoch, History history) {
        this(offset, epoch, history, History.digest(history.text()));
    }

    private Position(long offset, int epoch, History history, String historyDigest) {
        this.offset = offset;
        this.epoch = epoch;
        this.history = history;
        this.historyDigest = historyDigest;
        text = offset + " " + epoch + " " + historyDigest;
    }

    static Position parse(String text, String historyText) {
        String[] words = text.split(" ", -1);
        return new Position(Long.parseLong(words[0]), Integer.parseInt(words[1]), History.parse(historyText), words[2]);
    }

    public Position at(long newOffset, int newEpoch) {
        return new Position(newOffset, newEpoch, history, historyDigest);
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
        return other instanceof Position position && text.equals(position.text);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(text);
    }
}
