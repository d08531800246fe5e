package dev.tally.worker;

import dev.tally.decode.schema.RegistrySettings;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.GivenMapping;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.StoredMapping;
import dev.tally.store.format.StoreSettings;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker is told.
 *
 * @param mapping the given one, with what has been taken from the store
 * @param untilCaughtUp whether to end once all that the topics held at the start is in Redis
 * @param rejectUnreadable whether a new store goes on even if its first records are all bad
 */
public record WorkerSettings(
        KafkaSettings kafka,
        StoreSettings store,
        StartPosition start,
        GivenMapping given,
        Mapping mapping,
        @Nullable RegistrySettings registry,
        Duration flushInterval,
        Duration maxFlushInterval,
        boolean untilCaughtUp,
        boolean rejectUnreadable) {

    /** As if no mapping had been given. */
    WorkerSettings replacedBy(StoredMapping stored) {
        return completed(new GivenMapping(Mapping.DEFAULT, Set.of()), stored);
    }

    WorkerSettings completedBy(StoredMapping stored) {
        return completed(given, stored);
    }

    private WorkerSettings completed(GivenMapping given, StoredMapping stored) {
        return new WorkerSettings(
                kafka.withTopics(given.topics(kafka.topics(), stored)),
                store,
                start,
                given,
                given.completedBy(stored),
                registry,
                flushInterval,
                maxFlushInterval,
                untilCaughtUp,
                rejectUnreadable);
    }
}
