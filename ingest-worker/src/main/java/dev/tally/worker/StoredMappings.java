package dev.tally.worker;

import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.StoreDescriptorTopic;
import dev.tally.mapping.StoredMapping;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.util.Optional;

/** The two places that hold a store's mapping. Each throws if its server does not answer. */
public final class StoredMappings {
    private StoredMappings() {}

    public static Optional<StoredMapping> inRedis(ScriptRunner redis, StoreSettings store, KafkaSettings kafka) {
        return Shards.find(redis, store)
                .flatMap(shards -> MappingDecoders.latest(ShardState.ofAll(shards), kafka.replayTopic()::equals));
    }

    /** That of the worker which started last. It outlives Redis. */
    public static Optional<StoredMapping> inKafka(KafkaSettings kafka) {
        try (KafkaLog log = new KafkaLog(kafka)) {
            return new StoreDescriptorTopic(kafka, log.admin()).mapping();
        }
    }

    public static Optional<StoredMapping> inEither(ScriptRunner redis, StoreSettings store, KafkaSettings kafka) {
        return inRedis(redis, store, kafka).or(() -> inKafka(kafka));
    }
}
