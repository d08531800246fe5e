package dev.tally.store.leaders;

import java.nio.charset.StandardCharsets;

/** Reads an encoded {@link LeaderList} from the highest count down, and only as far as it is asked to. */
final class LeaderCursor {
    private static final byte SPACE = ' ';

    private final byte[] bytes;
    private final long bound;
    private final long lowest;
    private int position;
    private long ceiling;

    LeaderCursor(byte[] encoded) {
        bytes = encoded;
        bound = Long.parseLong(readUpTo(SPACE));
        lowest = Long.parseLong(readUpTo(LeaderList.SEPARATOR));
        readCeiling();
    }

    boolean hasNext() {
        return position < bytes.length;
    }

    String next() {
        String entity = readUpTo(LeaderList.SEPARATOR);
        readCeiling();
        return entity;
    }

    /** No entity that {@link #next} has yet to give has more, be it listed or not. */
    long ceiling() {
        return ceiling;
    }

    long lowest() {
        return lowest;
    }

    private void readCeiling() {
        ceiling = hasNext() ? Long.parseLong(readUpTo(SPACE)) : bound;
    }

    private String readUpTo(byte delimiter) {
        int start = position;
        while (position < bytes.length && bytes[position] != delimiter) {
            position++;
        }
        return new String(bytes, start, position++ - start, StandardCharsets.UTF_8);
    }
}
