package dev.tally.worker;

import dev.tally.decode.RegistrySettings;
import dev.tally.ingest.Background;
import dev.tally.ingest.DeadLetters;
import dev.tally.ingest.Ingest;
import dev.tally.ingest.Log;
import dev.tally.ingest.Mappings;
import dev.tally.ingest.Meters;
import dev.tally.ingest.Pacing;
import dev.tally.ingest.Source;
import dev.tally.ingest.Start;
import dev.tally.ingest.Upkeep;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.store.Shards;
import dev.tally.store.StoreSettings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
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

    Ingest ingest(
            Shards shards,
            Log log,
            Source source,
            DeadLetters deadLetters,
            Mappings mappings,
            Upkeep upkeep,
            Meters meters,
            Background writer) {
        LongSupplier ticker = () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
        return new Ingest(
                new Ingest.Parts(
                        shards,
                        log,
                        source,
                        deadLetters,
                        mappings,
                        upkeep,
                        meters,
                        writer,
                        InstantSource.system(),
                        ticker),
                Pacing.within(
                        Runtime.getRuntime().maxMemory(), shards.layout().shards(), flushInterval, maxFlushInterval),
                !rejectUnreadable);
    }
}
