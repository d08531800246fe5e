package dev.tally.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.mapping.LookupTable;
import dev.tally.mapping.LookupTables;
import dev.tally.mapping.TableSource;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * {@code <name>.tables}, which holds each lookup table that the store has counted by. A table is cut into parts, whose
 * keys are "digest part parts". Writers need not agree: a part that is written twice is the same both times.
 */
public record TablesTopic(KafkaSettings settings) implements TableSource {
    /** Within Kafka's default for a record, so that a topic made by hand will do. */
    private static final int PART_BYTES = 512 * 1024;

    private static final Pattern KEY = Pattern.compile("([0-9a-f]{64}) (\\d{1,6}) (\\d{1,6})");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    public void addMissing(LookupTables tables) {
        addMissing(tables.digests().values(), tables.source());
    }

    /** Adds those of the tables that the topic lacks, and makes the topic if need be. */
    public void addMissing(Collection<String> digests, TableSource source) {
        for (String digest : digests) {
            if (parts(digest, false).isEmpty()) {
                write(source.require(digest));
            }
        }
    }

    private void write(LookupTable table) {
        try (KafkaLog log = new KafkaLog(settings)) {
            if (!exists(log.admin())) {
                new InternalTopics(settings, log.admin()).create(settings.tablesTopic());
            }
        }
        byte[] content = table.content();
        int parts = content.length / PART_BYTES + 1;
        Map<String, Object> config = settings.producer();
        config.put("buffer.memory", 8L * PART_BYTES);
        try (var producer = KafkaFailures.construct(
                settings, () -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()))) {
            for (int part = 0; part < parts; part++) {
                byte[] key = (table.digest() + " " + part + " " + parts).getBytes(UTF_8);
                byte[] value = Arrays.copyOfRange(
                        content, part * PART_BYTES, Math.min(content.length, (part + 1) * PART_BYTES));
                KafkaFailures.await(
                        settings,
                        producer.send(new ProducerRecord<>(settings.tablesTopic(), 0, key, value)),
                        "Write on the topic " + settings.tablesTopic());
            }
        }
    }

    @Override
    public Optional<LookupTable> find(String digest) {
        return parts(digest, true).flatMap(parts -> {
            ByteBuffer content = ByteBuffer.allocate(
                    parts.stream().mapToInt(part -> part.length).sum());
            parts.forEach(content::put);
            return LookupTable.of(content.array(), digest);
        });
    }

    /** Searches from the end, where the table in use mostly is. Without content, the parts are empty. */
    private Optional<Collection<byte[]>> parts(String digest, boolean withContent) {
        if (!exists()) {
            return Optional.empty();
        }
        return BoundedConsumer.use(settings, Map.of("fetch.max.bytes", 2 * PART_BYTES), TIMEOUT, consumer -> {
            SortedMap<Integer, byte[]> found = new TreeMap<>();
            int[] parts = {-1};
            Map<TopicPartition, Long> ends = consumer.ends(List.of(partition()));
            for (long records = 64; found.size() != parts[0]; records *= 2) {
                long back = records;
                Map<TopicPartition, Long> starts = consumer.starts(ends, end -> end - back);
                if (starts.getOrDefault(partition(), 0L) >= ends.getOrDefault(partition(), 0L)) {
                    return Optional.empty();
                }
                consumer.readAll(
                        starts,
                        ends,
                        record -> key(record)
                                .filter(key -> key.group(1).equals(digest))
                                .ifPresent(key -> {
                                    found.put(
                                            Integer.valueOf(key.group(2)), withContent ? record.value() : new byte[0]);
                                    parts[0] = Integer.parseInt(key.group(3));
                                }));
                ends = starts;
            }
            return Optional.of(found.values());
        });
    }

    /** Gives the digest of each table whose last part lies at the offset or later. Returns the offset to go on from. */
    public long forEachDigest(Admin admin, long from, Consumer<String> visitor) {
        if (!exists(admin)) {
            return from;
        }
        return BoundedConsumer.use(settings, Map.of(), TIMEOUT, consumer -> {
            Map<TopicPartition, Long> ends = consumer.ends(List.of(partition()));
            consumer.readAll(
                    consumer.starts(ends, end -> from > end ? 0 : from),
                    ends,
                    record -> key(record)
                            .filter(key -> Integer.parseInt(key.group(2)) + 1 == Integer.parseInt(key.group(3)))
                            .ifPresent(key -> visitor.accept(key.group(1))));
            return ends.getOrDefault(partition(), 0L);
        });
    }

    private static Optional<Matcher> key(ConsumerRecord<byte[], byte[]> record) {
        return Optional.ofNullable(record.value() == null ? null : record.key())
                .map(key -> KEY.matcher(new String(key, UTF_8)))
                .filter(Matcher::matches);
    }

    private TopicPartition partition() {
        return new TopicPartition(settings.tablesTopic(), 0);
    }

    private boolean exists() {
        try (KafkaLog log = new KafkaLog(settings)) {
            return exists(log.admin());
        }
    }

    private boolean exists(Admin admin) {
        var description = admin.describeTopics(List.of(settings.tablesTopic())).allTopicNames();
        return KafkaFailures.awaitTopic(settings, description, "Read on the topic " + settings.tablesTopic())
                .isPresent();
    }
}
