package dev.tally.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.decode.topic.Decoders;
import dev.tally.event.Partition;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import dev.tally.it.Site;
import dev.tally.it.Waiting;
import dev.tally.mapping.Mapping;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PrefetchingSourceIT {
    private static final int PARTITIONS = 4;
    private static final int RECORDS_EACH = 15_000;

    @AutoClose
    private final Site site = new Site().createTopic(PARTITIONS).createReplayTopic();

    private final Random random = new Random(1);

    @Test
    void recordsComeInOrderFromEachSeekThroughPausesCommitsAndRebalances() {
        site.sendRecords(IntStream.range(0, PARTITIONS * RECORDS_EACH)
                .mapToObj(i -> new ProducerRecord<byte[], byte[]>(site.topic(), i % PARTITIONS, null, new byte[40]))
                .toList());
        try (Member stays = new Member()) {
            stays.readUntilItHasHad(PARTITIONS);
            try (Member joins = new Member()) {
                until(() -> {
                    stays.step();
                    joins.step();
                    return !joins.next.isEmpty();
                });
            }
            stays.readUntilItHasHad(PARTITIONS);
        }
    }

    private static void until(BooleanSupplier done) {
        long deadline = System.nanoTime() + Waiting.LIMIT.toNanos();
        while (!done.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
        }
    }

    /** Goes back to near the start whenever it has read a partition, so that its backlog never ends. */
    private final class Member implements RecordSource.Listener, AutoCloseable {
        private final PrefetchingSource source = new PrefetchingSource(
                new KafkaSource(new KafkaSettings(site.kafka().address(), site.name(), List.of(site.topic()), Map.of())
                        .toTheEnd()),
                new SharedDecoder(() -> new Decoders(null).create(Mapping.DEFAULT, ZoneOffset.UTC)));
        private final Map<Partition, Long> next = new HashMap<>();
        private final Set<Partition> unsought = new HashSet<>();
        private final Map<Partition, Integer> rounds = new HashMap<>();
        private volatile boolean polling;

        Member() {
            source.subscribe(this);
        }

        void readUntilItHasHad(int partitions) {
            rounds.clear();
            until(() -> {
                step();
                return rounds.values().stream().filter(times -> times >= 5).count() == partitions;
            });
        }

        void step() {
            for (Partition partition : unsought) {
                next.put(partition, (long) random.nextInt(100));
                source.seek(partition, next.get(partition), -1);
            }
            unsought.clear();
            if (random.nextInt(10) == 0) {
                source.commit(Map.copyOf(next), false);
            }
            polling = true;
            List<PartitionRecords> slices =
                    source.poll(random.nextInt(10) == 0 ? Set.of() : Set.copyOf(next.keySet()), Duration.ofMillis(5));
            polling = false;
            slices.forEach(this::check);
        }

        private void check(PartitionRecords slice) {
            Partition partition = slice.partition();
            assertThat(next).containsKey(partition);
            long expected = next.get(partition);
            for (; slice.advance(); expected++) {
                if (slice.offset() != expected) {
                    throw new AssertionError(partition + " gave " + slice.offset() + " for " + expected);
                }
            }
            assertThat(slice.endOffset()).isEqualTo(expected);
            next.put(partition, expected);
            if (expected == RECORDS_EACH && unsought.add(partition)) {
                rounds.merge(partition, 1, Integer::sum);
            }
        }

        @Override
        public void assigned(Collection<Partition> partitions) {
            assertThat(polling).isTrue();
            partitions.stream()
                    .filter(partition -> partition.topic().equals(site.topic()))
                    .forEach(unsought::add);
        }

        @Override
        public void revoked(Collection<Partition> partitions, boolean orderly) {
            assertThat(polling).isTrue();
            partitions.forEach(next::remove);
            partitions.forEach(unsought::remove);
        }

        @Override
        public void close() {
            polling = true;
            source.close();
        }
    }
}
