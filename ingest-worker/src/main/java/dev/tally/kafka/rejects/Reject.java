package dev.tally.kafka.rejects;

import dev.tally.ingest.log.RejectedAt;
import dev.tally.kafka.DeadLetterHeaders;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A rejected record, with the start of whatever may name its producer.
 *
 * @param time when it was first rejected, in milliseconds since 1970
 * @param headers the producer's own, each as name=value
 */
public record Reject(
        long time,
        String topic,
        int partition,
        long offset,
        String reason,
        String detail,
        String value,
        String key,
        List<String> headers) {
    private static final int SHOWN_BYTES = 200;
    private static final int SHOWN_HEADERS = 10;

    static Reject of(ConsumerRecord<byte[], byte[]> letter, RejectedAt origin) {
        return new Reject(
                letter.timestamp(),
                origin.partition().topic(),
                origin.partition().number(),
                origin.offset(),
                DeadLetterHeaders.text(letter.headers(), DeadLetterHeaders.REASON),
                DeadLetterHeaders.text(letter.headers(), DeadLetterHeaders.DETAIL),
                start(letter.value()),
                start(letter.key()),
                Stream.of(letter.headers().toArray())
                        .filter(header -> !DeadLetterHeaders.OWN.contains(header.key()))
                        .limit(SHOWN_HEADERS)
                        .map(header ->
                                start(header.key().getBytes(StandardCharsets.UTF_8)) + "=" + start(header.value()))
                        .toList());
    }

    private static String start(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "";
        }
        return new String(bytes, 0, Math.min(bytes.length, SHOWN_BYTES), StandardCharsets.UTF_8)
                + (bytes.length > SHOWN_BYTES ? "…" : "");
    }
}
