package dev.tally.publish.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * What one transaction sent of a sequence. All before {@code from} was known to be committed when it began.
 *
 * @param partitions how many the records were spread over
 * @param firstOffsets for each partition that it wrote to, the offset of its first record there
 */
public record Checkpoint(long from, long to, String topicId, int partitions, Map<Integer, Long> firstOffsets) {
    private static final String HEADER = "tally.sent";

    public static long positionIn(ConsumerRecord<byte[], byte[]> record) {
        return record.value() == null ? 0 : Long.parseLong(new String(record.value(), UTF_8));
    }

    /** Empty if the record holds only a position, as those up to release 0.2.0 do. */
    static Optional<Checkpoint> parse(ConsumerRecord<byte[], byte[]> record) {
        return Optional.ofNullable(record.headers().lastHeader(HEADER)).map(header -> {
            String[] words = new String(header.value(), UTF_8).split("[ :]", -1);
            Map<Integer, Long> offsets = new TreeMap<>();
            for (int i = 3; i < words.length; i += 2) {
                offsets.put(Integer.parseInt(words[i]), Long.parseLong(words[i + 1]));
            }
            return new Checkpoint(
                    Long.parseLong(words[0]), positionIn(record), words[1], Integer.parseInt(words[2]), offsets);
        });
    }

    ProducerRecord<byte[], byte[]> asRecord(String topic, byte[] key) {
        StringBuilder text = new StringBuilder(from + " " + topicId + " " + partitions);
        firstOffsets.forEach((partition, offset) -> text.append(" " + partition + ":" + offset));
        List<Header> headers = List.of(new RecordHeader(HEADER, text.toString().getBytes(UTF_8)));
        return new ProducerRecord<>(topic, 0, key, Long.toString(to).getBytes(UTF_8), headers);
    }
}
