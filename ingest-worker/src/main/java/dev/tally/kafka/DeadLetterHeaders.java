package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.RejectedAt;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;

/** The headers that a dead letter carries besides its original's. A replayed copy keeps them. */
public final class DeadLetterHeaders {
    public static final String REASON = "tally.reason";
    public static final String DETAIL = "tally.detail";
    /** The original's, in decimal milliseconds. The dead letter's own is when it was written, which Kafka always accepts. */
    public static final String TIMESTAMP = "tally.timestamp";
    /** "topic partition offset topicId", once for each place where the record or a copy was rejected. */
    public static final String ORIGIN = "tally.origin";
    /** The id of the mapping that rejected it, once for each origin. */
    public static final String MAPPING = "tally.mapping";
    /** Present if the record was too large for the topic, so that only its origin tells where to find it. */
    public static final String OMITTED = "tally.omitted";

    public static final Set<String> OWN = Set.of(REASON, DETAIL, TIMESTAMP, ORIGIN, MAPPING, OMITTED);
    private static final Pattern ORIGIN_TEXT = Pattern.compile("(\\S+) (\\d{1,9}) (\\d{1,18}) (\\S+)");

    private DeadLetterHeaders() {}

    static Headers headersOf(DeadLetterSink.Letter deadLetter, boolean withRecord) {
        Headers headers = new RecordHeaders();
        if (withRecord) {
            deadLetter.headers().stream()
                    .filter(header -> !OWN.contains(header.name()))
                    .forEach(header -> headers.add(header.name(), Utils.toNullableArray(header.value())));
        } else {
            add(headers, OMITTED, "the record is too large for this topic");
        }
        add(headers, REASON, deadLetter.reason().label());
        add(headers, DETAIL, deadLetter.detail());
        add(headers, TIMESTAMP, String.valueOf(deadLetter.timestamp()));
        for (RejectedAt origin : deadLetter.places()) {
            Partition partition = origin.partition();
            add(
                    headers,
                    ORIGIN,
                    partition.topic() + " " + partition.number() + " " + origin.offset() + " " + origin.topicId());
            add(headers, MAPPING, origin.mappingId());
        }
        return headers;
    }

    /** Where the record was rejected, oldest first. Empty if these are not a dead letter's headers. */
    public static List<RejectedAt> places(Headers headers) {
        List<String> mappings = new ArrayList<>();
        headers.headers(MAPPING).forEach(header -> mappings.add(text(header)));
        List<RejectedAt> places = new ArrayList<>();
        for (Header header : headers.headers(ORIGIN)) {
            Matcher origin = ORIGIN_TEXT.matcher(text(header));
            if (!origin.matches()) {
                return List.of();
            }
            places.add(new RejectedAt(
                    new Partition(origin.group(1), Integer.parseInt(origin.group(2))),
                    Long.parseLong(origin.group(3)),
                    origin.group(4),
                    places.size() < mappings.size() ? mappings.get(places.size()) : ""));
        }
        return places;
    }

    /** Negative if there was none. */
    public static long originalTimestamp(Headers headers) {
        String millis = text(headers, TIMESTAMP);
        return millis.matches("\\d{1,18}") ? Long.parseLong(millis) : -1;
    }

    /** Empty if the header is absent. */
    public static String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null ? "" : text(header);
    }

    private static String text(Header header) {
        return header.value() == null ? "" : new String(header.value(), StandardCharsets.UTF_8);
    }

    private static void add(Headers headers, String name, String text) {
        headers.add(name, text.getBytes(StandardCharsets.UTF_8));
    }
}
