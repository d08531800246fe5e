package dev.tally.benchmarks.drain;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.event.Erasures;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Erases ids that the backlog lacks, which is the worst case: every event is looked up, and none is spared its counting. */
final class ErasedIds {
    private static final int COUNT = 100_000;

    private ErasedIds() {}

    static void publish(Broker broker, String store, String topic) {
        List<String> ids = IntStream.range(Listings.COUNT, Listings.COUNT + COUNT)
                .mapToObj(Listings.Ids.NUMERIC::of)
                .toList();
        try (KafkaLog log = new KafkaLog(new KafkaSettings(broker.address(), store, List.of(topic), Map.of()))) {
            log.erasuresTopic().add(Erasures.of(ids, null, Instant.now()));
        }
    }

    static void mustBeRecordedIn(Shards shards) {
        if (new RecordedErasures(shards).list().size() != COUNT) {
            throw new IllegalStateException("The worker did not take up the erasures");
        }
    }
}
