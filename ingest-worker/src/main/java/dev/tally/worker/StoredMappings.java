package dev.tally.worker;

import dev.tally.ingest.Mappings;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.StoreNote;
import dev.tally.mapping.StoredMapping;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.ShardState;
import dev.tally.store.Shards;
import dev.tally.store.StoreSettings;
import java.util.Optional;

/** The two places that hold a store's mapping. Each throws if its server does not answer. */
public final class StoredMappings {
    private StoredMappings() {}

    public static Optional<StoredMapping> inRedis(ScriptRunner redis, StoreSettings store, KafkaSettings kafka) {
        return Shards.find(redis, store)
                .flatMap(shards -> Mappings.latest(ShardState.ofAll(shards), kafka.replayTopic()::equals));
    }

    /** That of the worker which started last. It outlives Redis. */
    public static Optional<StoredMapping> inKafka(KafkaSettings kafka) {
        try (KafkaLog log = new KafkaLog(kafka)) {
            return new StoreNote(kafka, log.admin()).mapping();
        }
    }

    public static Optional<StoredMapping> inEither(ScriptRunner redis, StoreSettings store, KafkaSettings kafka) {
        return inRedis(redis, store, kafka).or(() -> inKafka(kafka));
    }
}
