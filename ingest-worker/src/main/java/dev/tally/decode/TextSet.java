package dev.tally.decode;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** A set of texts that can be asked about a range of UTF-8, without making a String of it. */
final class TextSet {
    private final byte[][] sorted;

    TextSet(List<String> texts) {
        sorted = texts.stream()
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .sorted(Arrays::compare)
                .toArray(byte[][]::new);
    }

    boolean contains(byte[] text, int start, int length) {
        int low = 0;
        int high = sorted.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compare(sorted[middle], 0, sorted[middle].length, text, start, start + length);
            if (order == 0) {
                return true;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return false;
    }
}
