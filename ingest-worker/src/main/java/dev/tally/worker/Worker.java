package dev.tally.worker;

import dev.tally.decode.topic.Decoders;
import dev.tally.event.Partition;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.RecordOutcome;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreOpener;
import dev.tally.kafka.CommitMetadata;
import dev.tally.kafka.KafkaDeadLetters;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.KafkaSource;
import dev.tally.kafka.MissingTopicException;
import dev.tally.kafka.PrefetchingSource;
import dev.tally.kafka.SharedDecoder;
import dev.tally.kafka.StoreDescriptorTopic;
import dev.tally.kafka.TablesTopic;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.StoredMapping;
import dev.tally.mapping.TableSource;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreDescriptor;
import dev.tally.store.shard.StoreMovedException;
import dev.tally.store.write.CreationTime;
import dev.tally.support.DaemonThreadFactory;
import dev.tally.support.ThrottledLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker, from waiting for Kafka and Redis to leaving its group. */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration RETRY_BACKOFF = Duration.ofMillis(500);

    private static final Duration DESCRIPTOR_TIMEOUT = Duration.ofSeconds(5);

    private volatile WorkerSettings settings;
    private final ScriptRunner configured;
    private ScriptRunner redis;
    private final IngestMeters meters;
    private final BooleanSupplier stopRequested;
    private final WorkerLiveness liveness = new WorkerLiveness(System::nanoTime);

    public Worker(WorkerSettings settings, ScriptRunner redis, IngestMeters meters, BooleanSupplier stopRequested) {
        this.settings = settings;
        this.redis = redis;
        configured = redis;
        this.meters = meters;
        this.stopRequested = stopRequested;
    }

    public WorkerLiveness liveness() {
        return liveness;
    }

    /** Its topics may become the store's once that has been reached. */
    public KafkaSettings kafka() {
        return settings.kafka();
    }

    /** Returns false if it was stopped before it had caught up, where that was asked for. */
    public boolean run() {
        try {
            while (true) {
                try {
                    if (!settings.given().isComplete()) {
                        retrying(() -> StoredMappings.inEither(redis, settings.store(), settings.kafka()))
                                .ifPresent(this::adoptStoredMapping);
                    }
                    return openAndCount();
                } catch (StoreMovedException moved) {
                    follow(moved);
                } catch (SupersededMappingException superseded) {
                    LOG.warn("A recount has replaced this worker's mapping, so it takes the store's. Give it the new"
                            + " one; to return to the former, run `tally recount` with that");
                    settings = settings.replacedBy(superseded.replacement);
                }
            }
        } catch (CancellationException stoppedWhileWaiting) {
            return !settings.untilCaughtUp();
        }
    }

    /** The servers that it was given may be gone by the time of a later move, so it goes on from the last ones. */
    private void follow(StoreMovedException moved) {
        LOG.info("The store has switched to another generation: opening it again");
        retrying(() -> {
            StoreOpener.follow(moved);
            return true;
        });
        redis = moved.successor().isPresent() ? moved.shards().redis() : configured;
    }

    private void requireCurrentMapping(Shards shards) {
        if (StoreDescriptor.of(shards).origin().supersedes(settings.mapping().toJson())) {
            StoredMappings.inEither(redis, settings.store(), settings.kafka())
                    .filter(stored -> !stored.text().equals(settings.mapping().toJson()))
                    .ifPresent(stored -> {
                        throw new SupersededMappingException(stored);
                    });
        }
    }

    private void adoptStoredMapping(StoredMapping stored) {
        Mapping given = settings.mapping();
        settings = settings.completedBy(stored);
        if (!settings.mapping().toJson().equals(given.toJson())) {
            LOG.info(
                    "No mapping is given, so taking the store's. `topics: {}` in --config would return to the default");
        }
    }

    private boolean openAndCount() {
        try (KafkaLog log = retrying(() -> new KafkaLog(settings.kafka()));
                KafkaDeadLetters deadLetters = new KafkaDeadLetters(settings.kafka(), log.admin())) {
            TopicLog.Bounds atStart = retrying(() -> {
                log.topicIds();
                deadLetters.ensureTopics();
                // Before the mapping is recorded, as every other worker may then need them.
                new TablesTopic(settings.kafka()).addMissing(settings.mapping().tables());
                return log.bounds();
            });
            KafkaGroup group = new KafkaGroup(settings.kafka(), log.admin());
            SecondStoreGuard guard = new SecondStoreGuard(redis, settings.store());
            Shards shards = retrying(() -> {
                guard.awaitStoreOrEmptyGroup(group, stopRequested);
                Shards opened = StoreOpener.open(redis, settings.store(), log, settings.start());
                StoreOpener.redoForgottenSwitch(opened, log);
                requireCurrentMapping(opened);
                return opened;
            });
            Instant storeCreated = retrying(() -> CreationTime.of(shards));
            LOG.info(
                    "Counting {} into the store {} at {}",
                    String.join(", ", settings.kafka().topics()),
                    settings.store().name(),
                    String.join(", ", shards.redis().deployments()));
            StoredMapping ownMapping = new StoredMapping(
                    settings.mapping().toJson(), settings.kafka().topics());
            // Counting need not wait for it.
            CompletableFuture<Void> descriptorWritten = CompletableFuture.runAsync(
                            () -> retrying(() -> {
                                new StoreDescriptorTopic(settings.kafka(), log.admin())
                                        .write(StoreDescriptor.of(shards).text(), Optional.of(ownMapping));
                                return true;
                            }),
                            task -> new DaemonThreadFactory("tally-descriptor")
                                    .newThread(task)
                                    .start())
                    .exceptionally(Worker::descriptorFailed);
            boolean caughtUp;
            try (GroupWatch watch = new GroupWatch(group, shards, log, guard, storeCreated)) {
                caughtUp = count(log, deadLetters, shards, new CatchUpCheck(shards, log, atStart), watch);
            }
            descriptorWritten
                    .completeOnTimeout(null, DESCRIPTOR_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            LOG.info("{}. {}", caughtUp ? "Caught up" : "Stopped", summary());
            return caughtUp || !settings.untilCaughtUp();
        }
    }

    private static @Nullable Void descriptorFailed(Throwable failure) {
        if (!(failure.getCause() instanceof CancellationException)) {
            LOG.warn(
                    "Cannot write the store's descriptor to Kafka; the next start tries again: {}",
                    String.valueOf(failure.getCause()));
        }
        return null;
    }

    private boolean count(
            KafkaLog log, KafkaDeadLetters deadLetters, Shards shards, CatchUpCheck catchUp, GroupWatch watch) {

        Function<String, RecordDecoder> compiler = compiler(shards);
        String mapping = settings.mapping().toJson();
        SharedDecoder shared = new SharedDecoder(() -> compiler.apply(mapping));
        MappingDecoders mappings = new MappingDecoders(
                mapping,
                stored -> settings.given().completedBy(stored).toJson(),
                text -> text.equals(mapping) ? shared : compiler.apply(text));
        Function<Partition, CommitMetadata> metadata =
                watch.metadata(settings.kafka().topics(), mappings, liveness);
        try (CountingLoop counting = new CountingLoop(settings, shards, meters, liveness);
                PrefetchingSource source = new PrefetchingSource(
                        retrying(() -> new KafkaSource(settings.kafka())).committingWith(metadata), shared)) {
            return counting.run(
                    log,
                    source,
                    deadLetters,
                    mappings,
                    loop -> {
                        watch.check();
                        return settings.untilCaughtUp() && loop.isSettled() && catchUp.isReached();
                    },
                    loop -> stopRequested.getAsBoolean());
        }
    }

    private Function<String, RecordDecoder> compiler(Shards shards) {
        Decoders decoders = new Decoders(settings.registry());
        TableSource tables = settings.mapping()
                .tables()
                .source()
                .or(new TablesTopic(settings.kafka()))
                .shared();
        return text -> decoders.create(
                Mapping.fromJson(text).findingTablesIn(tables), shards.layout().zone());
    }

    private <T> T retrying(Supplier<T> attempt) {
        ThrottledLog throttledLog = new ThrottledLog();
        while (!stopRequested.getAsBoolean()) {
            try {
                return attempt.get();
            } catch (UnavailableException e) {
                if (e instanceof MissingTopicException && settings.untilCaughtUp()) {
                    throw new SettingException(String.valueOf(e.getMessage()), e);
                }
                throttledLog.warn(e.getMessage() + "; waiting");
                LockSupport.parkNanos(RETRY_BACKOFF.toNanos());
            }
        }
        throw new CancellationException();
    }

    private String summary() {
        StringJoiner parts = new StringJoiner(", ", "Records: ", "");
        if (meters.recounted() > 0) {
            parts.add(meters.recounted() + " counted again for shards that lacked them");
        }
        for (RecordOutcome outcome : RecordOutcome.values()) {
            if ((outcome == RecordOutcome.COUNTED && meters.recounted() == 0) || meters.records(outcome) > 0) {
                parts.add(meters.records(outcome) + " " + outcome.name().toLowerCase(Locale.ROOT));
            }
        }
        for (Rejection.Reason reason : Rejection.Reason.values()) {
            if (meters.rejected(reason) > 0) {
                parts.add(meters.rejected(reason) + " rejected as " + reason.label());
            }
        }
        return parts.toString();
    }

    /** The worker must start again under this mapping, as its topics may be others. */
    private static final class SupersededMappingException extends RuntimeException {
        final transient StoredMapping replacement;

        SupersededMappingException(StoredMapping replacement) {
            this.replacement = replacement;
        }
    }
}
