package dev.tally.store.format;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.redis.Resp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a partition's offsets mean: which topic they count in, and which mapping applies from which of them.
 *
 * @param topicIds every id that these offsets have had, oldest first: a broker's upgrade or a mirror gives them another
 * @param revision rises with every change, and whenever a worker takes up uncounted records, which shuts out any other
 */
public record MappingHistory(String topicId, List<String> topicIds, int revision, List<Span> spans) {
    /** The zero id, which a broker without topic ids reports for every topic. */
    public static final String NO_TOPIC_ID = "AAAAAAAAAAAAAAAAAAAAAA";

    private static final String IDS = "ids:";

    public record Span(long from, String mappingId) {}

    public MappingHistory(String topicId, int revision, List<Span> spans) {
        this(topicId, List.of(topicId), revision, spans);
    }

    public static MappingHistory of(String topicId) {
        return new MappingHistory(topicId, 0, List.of());
    }

    public static String idOf(String mappingText) {
        return digest(mappingText);
    }

    static MappingHistory parse(String text) {
        String[] words = text.split(" ", -1);
        boolean hasIds = words.length > 2 && words[2].startsWith(IDS);
        List<String> ids = List.of((hasIds ? words[2].substring(IDS.length()) : words[0]).split(",", -1));
        List<Span> spans = Arrays.stream(words, hasIds ? 3 : 2, words.length)
                .map(span -> span.split("=", 2))
                .map(parts -> new Span(Long.parseLong(parts[0]), parts[1]))
                .toList();
        return new MappingHistory(words[0], ids, Integer.parseInt(words[1]), spans);
    }

    /** The same offsets, in a topic with this id. */
    public MappingHistory continuedIn(String id) {
        return new MappingHistory(
                id, Stream.concat(topicIds.stream(), Stream.of(id)).distinct().toList(), revision, spans);
    }

    public String text() {
        return topicId + " " + revision
                + (topicIds.size() > 1 ? " " + IDS + String.join(",", topicIds) : "")
                + spans.stream()
                        .map(span -> " " + span.from() + "=" + span.mappingId())
                        .collect(Collectors.joining());
    }

    static String digest(String text) {
        return HexFormat.of().toHexDigits(Hashing.xxh3_64().hashBytesToLong(Resp.utf8(text)));
    }

    /** The spans that a shard at this offset has counted under. Later ones bind nobody yet. The list can be added to. */
    public List<Span> spansBelow(long offset) {
        return spans.stream().filter(span -> span.from() < offset).collect(Collectors.toCollection(ArrayList::new));
    }
}
