package dev.tally.collect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.Topics;
import dev.tally.it.Waiting;
import dev.tally.local.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A crash during the repair of a lost marker leaves a transaction aborted in that partition and committed in the others.
 * Kafka's admin API makes the same state. No event has an id, so no duplicate window hides a repeat.
 */
class PartlyAbortedIT {
    private static final String DAY = "2026-03-04";
    private static final String ABORTING = "interceptor.classes=" + Aborter.class.getName();

    /** Aborts the open transaction in the victim, once the trigger's topic has taken one of its records. */
    public static final class Aborter
            implements ProducerInterceptor<Object, Object>, ConsumerInterceptor<Object, Object> {
        /** By the trigger's topic, until it is done. */
        static final Map<String, TopicPartition> VICTIMS = new ConcurrentHashMap<>();

        @Override
        public void onAcknowledgement(RecordMetadata written, Exception failure) {
            TopicPartition victim = VICTIMS.get(written.topic());
            // A file's sample is far longer than a position, and comes before the events.
            if (victim == null || (written.topic().endsWith(".published") && written.serializedValueSize() > 8)) {
                return;
            }
            try (Admin admin = Shared.kafka().admin()) {
                ProducerState open = Waiting.patiently().until(() -> openIn(admin, victim), Objects::nonNull);
                Topics.get(admin.abortTransaction(new AbortTransactionSpec(
                                victim,
                                open.producerId(),
                                (short) open.producerEpoch(),
                                Math.max(0, open.coordinatorEpoch().orElse(0))))
                        .all());
                VICTIMS.remove(written.topic());
            }
        }

        private static ProducerState openIn(Admin admin, TopicPartition partition) {
            return Topics.get(admin.describeProducers(List.of(partition)).partitionResult(partition))
                    .activeProducers()
                    .stream()
                    .filter(producer -> producer.currentTransactionStartOffset().isPresent())
                    .findFirst()
                    .orElse(null);
        }

        @Override
        public ProducerRecord<Object, Object> onSend(ProducerRecord<Object, Object> record) {
            return record;
        }

        @Override
        public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> configs) {}

        @Override
        public void close() {}
    }

    @AutoClose
    private final Site site = new Site().set("--shards", "4").createTopic(3);

    @TempDir
    private Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void publishSendsAgainWhatOnePartitionLost(boolean isTheCheckpoints) throws IOException {
        String file =
                Files.writeString(directory.resolve("events.jsonl"), events(60)).toString();
        plan(".published", isTheCheckpoints);
        site.call("publish", file, "-X", ABORTING).assertSuccess();
        assertAborted();

        site.call("publish", file).assertSuccess();
        assertThat(site.call("publish", file).assertSuccess().err()).contains("already published");
        site.catchUp();
        site.assertExact();
    }

    @Test
    void whatIsSentAgainMayBeLostAgainAfterPartitionsWereAdded() throws IOException {
        String file =
                Files.writeString(directory.resolve("events.jsonl"), events(60)).toString();
        plan(".published", false);
        site.call("publish", file, "-X", ABORTING).assertSuccess();
        try (Admin admin = site.kafka().admin()) {
            Topics.get(admin.createPartitions(Map.of(site.topic(), NewPartitions.increaseTo(5)))
                    .all());
        }
        plan(".published", false);
        site.call("publish", file, "-X", ABORTING).assertSuccess();
        assertAborted();

        site.call("publish", file).assertSuccess();
        site.catchUp();
        site.assertExact();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCollectorSendsAgainWhatOnePartitionLost(boolean isTheCheckpoints) throws IOException {
        Path spool = directory.resolve("spool");
        Path before = directory.resolve("before");
        Tally cutOff = site.start(collect(spool, "--kafka", "127.0.0.1:" + Ports.free()));
        assertThat(Poster.of(cutOff).post(events(60)).status()).isEqualTo(202);
        cutOff.stop().assertSuccess();
        PathUtils.copyDirectory(spool, before);
        plan(".collected", isTheCheckpoints);
        drain(spool, "-X", ABORTING);
        assertAborted();

        // The disk is as it would be had the collector died in its repair.
        PathUtils.copyDirectory(before, spool);
        drain(spool);
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aReplaySendsAgainWhatWasAborted() throws IOException {
        byte[] renamed = ("{\"item\": 1, \"event\": \"view\", \"time\": \"" + DAY + "\"}").getBytes(UTF_8);
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), renamed)));
        site.catchUp();
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), "topics: {" + site.topic() + ": {entity: item}}")
                        .toString());
        site.catchUp();
        String replay = site.name() + ".replay";
        Aborter.VICTIMS.put(replay, new TopicPartition(replay, 0));
        site.call("dead-letters", "replay", "-X", ABORTING).assertSuccess();
        assertAborted();

        site.call("dead-letters", "replay").assertSuccess();
        site.catchUp();
        site.expected().add("entity", "1", "view", DAY, 1);
        site.assertExact();
    }

    private void plan(String ending, boolean isTheCheckpoints) {
        String checkpoints = site.name() + ending;
        Aborter.VICTIMS.put(
                checkpoints,
                isTheCheckpoints ? new TopicPartition(checkpoints, 0) : new TopicPartition(site.topic(), 1));
    }

    private void assertAborted() {
        assertThat(Aborter.VICTIMS.keySet()).noneMatch(topic -> topic.startsWith(site.name() + "."));
    }

    private String events(int count) {
        return IntStream.range(0, count)
                .mapToObj(entity -> {
                    site.expected().add("entity", "" + entity, "view", DAY, 1);
                    return "{\"entity\": " + entity + ", \"event\": \"view\", \"time\": \"" + DAY + "\"}\n";
                })
                .collect(Collectors.joining());
    }

    private static String[] collect(Path spool, String... more) {
        return Stream.concat(
                        Stream.of("collect", "--http", "127.0.0.1:0", "--drain", "0", "--spool", spool.toString()),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    private void drain(Path spool, String... more) {
        Tally collector = site.start(collect(spool, more));
        collector.awaitLog("Collecting for");
        site.await(() -> assertThat(spool.toFile().list((parent, name) -> name.endsWith(".run")))
                .hasSize(1));
        collector.stop().assertSuccess();
    }
}
