package dev.tally.decode.value;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A set of texts that can be asked about a range of UTF-8, without making a String of it. */
public final class TextSet {
    static final int NONE = -1;

    private final byte[][] sorted;
    private final int[] indexes;

    public TextSet(List<String> texts) {
        byte[][] given = texts.stream()
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
        indexes = IntStream.range(0, given.length)
                .boxed()
                .sorted((a, b) -> Arrays.compare(given[a], given[b]))
                .mapToInt(Integer::intValue)
                .toArray();
        sorted = Arrays.stream(indexes).mapToObj(index -> given[index]).toArray(byte[][]::new);
    }

    public boolean contains(byte[] text, int start, int length) {
        return indexOf(text, start, length) != NONE;
    }

    /** The text's place in the list that the set was made from. */
    int indexOf(byte[] text, int start, int length) {
        int low = 0;
        int high = sorted.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compare(sorted[middle], 0, sorted[middle].length, text, start, start + length);
            if (order == 0) {
                return indexes[middle];
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return NONE;
    }
}
