package dev.tally.store;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What a partition's offsets mean: which topic they count in, and which mapping applies from which of them.
 *
 * @param revision rises with every change, and whenever a worker takes up uncounted records, which shuts out any other
 */
public record History(String topicId, int revision, List<Span> spans) {
    public record Span(long from, String mappingId) {}

    public static History of(String topicId) {
        return new History(topicId, 0, List.of());
    }

    public static String idOf(String mappingText) {
        return digest(mappingText);
    }

    static History parse(String text) {
        String[] words = text.split(" ", -1);
        List<Span> spans = Arrays.stream(words, 2, words.length)
                .map(span -> span.split("=", 2))
                .map(parts -> new Span(Long.parseLong(parts[0]), parts[1]))
                .toList();
        return new History(words[0], Integer.parseInt(words[1]), spans);
    }

    String text() {
        return topicId + " " + revision
                + spans.stream()
                        .map(span -> " " + span.from() + "=" + span.mappingId())
                        .collect(Collectors.joining());
    }

    static String digest(String text) {
        return HexFormat.of().toHexDigits(Hashing.xxh3_64().hashBytesToLong(Wire.utf8(text)));
    }

    /** The spans that a shard at this offset has counted under. Later ones bind nobody yet. The list can be added to. */
    public List<Span> spansBelow(long offset) {
        return spans.stream().filter(span -> span.from() < offset).collect(Collectors.toCollection(ArrayList::new));
    }
}
