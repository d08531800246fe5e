package dev.tally.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.RawRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * What a dead letter, or its replayed copy, says about itself.
 *
 * @param first where the site sent the record
 * @param last where it was last rejected, which is what identifies the letter
 * @param timestamp the original record's
 */
public record Letter(String reason, String detail, Place first, Place last, long timestamp) {
    /** A record's place in Kafka. */
    public record Place(String topic, int partition, long offset, String topicId) {
        static Place parse(String origin) {
            String[] words = origin.split(" ", -1);
            return new Place(words[0], Integer.parseInt(words[1]), Long.parseLong(words[2]), words[3]);
        }
    }

    /** Empty for a record that no worker wrote. */
    static Optional<Letter> of(ConsumerRecord<byte[], byte[]> record) {
        try {
            List<String> origins = all(record, "tally.origin");
            return Optional.of(new Letter(
                    last(all(record, "tally.reason")),
                    last(all(record, "tally.detail")),
                    Place.parse(origins.get(0)),
                    Place.parse(last(origins)),
                    Long.parseLong(last(all(record, "tally.timestamp")))));
        } catch (IndexOutOfBoundsException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** The record as the site sent it. */
    RawRecord original(ConsumerRecord<byte[], byte[]> record) {
        return new Fetched(record, first.topic(), timestamp);
    }

    private static List<String> all(ConsumerRecord<byte[], byte[]> record, String name) {
        List<String> values = new ArrayList<>();
        for (Header header : record.headers().headers(name)) {
            values.add(header.value() == null ? "" : new String(header.value(), UTF_8));
        }
        return values;
    }

    private static String last(List<String> values) {
        return values.get(values.size() - 1);
    }
}
