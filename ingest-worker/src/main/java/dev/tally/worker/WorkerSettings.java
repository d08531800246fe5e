package dev.tally.worker;

import dev.tally.decode.RegistrySettings;
import dev.tally.ingest.Pacing;
import dev.tally.ingest.Start;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.store.Shards;
import dev.tally.store.StoreSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker is told.
 *
 * @param untilCaughtUp whether to end once all that the topics held at the start is in Redis
 * @param rejectUnreadable whether a new store goes on even if its first records are all bad
 */
public record WorkerSettings(
        KafkaSettings kafka,
        StoreSettings store,
        Start start,
        Mapping mapping,
        @Nullable RegistrySettings registry,
        Duration flushInterval,
        Duration maxFlushInterval,
        boolean untilCaughtUp,
        boolean rejectUnreadable) {

    Pacing pacing(Shards shards) {
        return Pacing.within(
                Runtime.getRuntime().maxMemory(), shards.layout().shards(), flushInterval, maxFlushInterval);
    }
}
