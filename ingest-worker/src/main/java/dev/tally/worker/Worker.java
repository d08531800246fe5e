package dev.tally.worker;

import dev.tally.decode.Decoders;
import dev.tally.event.Partition;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.Complaints;
import dev.tally.ingest.Ingest;
import dev.tally.ingest.Log;
import dev.tally.ingest.Mappings;
import dev.tally.ingest.Meters;
import dev.tally.ingest.Outcome;
import dev.tally.ingest.StoreOpener;
import dev.tally.ingest.Upkeep;
import dev.tally.ingest.Vitals;
import dev.tally.kafka.CommitMetadata;
import dev.tally.kafka.KafkaDeadLetters;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.KafkaSource;
import dev.tally.kafka.MissingTopicException;
import dev.tally.kafka.ReadAhead;
import dev.tally.kafka.SharedDecoder;
import dev.tally.kafka.StoreNote;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.StoredMapping;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.Beginning;
import dev.tally.store.CreationTime;
import dev.tally.store.Shards;
import dev.tally.support.Daemons;
import dev.tally.support.RepeatingTask;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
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
    private static final Duration RETRY = Duration.ofMillis(500);
    static final Duration UPKEEP_INTERVAL = Duration.ofSeconds(2);
    private static final Duration NOTE_PATIENCE = Duration.ofSeconds(5);

    private volatile WorkerSettings settings;
    private final ScriptRunner redis;
    private final Meters meters;
    private final BooleanSupplier stopRequested;
    private final Vitals vitals = new Vitals(System::nanoTime);

    public Worker(WorkerSettings settings, ScriptRunner redis, Meters meters, BooleanSupplier stopRequested) {
        this.settings = settings;
        this.redis = redis;
        this.meters = meters;
        this.stopRequested = stopRequested;
    }

    public Vitals vitals() {
        return vitals;
    }

    /** Its topics may become the store's once that has been reached. */
    public KafkaSettings kafka() {
        return settings.kafka();
    }

    /** Returns false if it was stopped before it had caught up, where that was asked for. */
    public boolean run() {
        try {
            if (!settings.given().isComplete()) {
                patiently(() -> StoredMappings.inEither(redis, settings.store(), settings.kafka()))
                        .ifPresent(this::takeFromStore);
            }
            return openAndCount();
        } catch (CancellationException stoppedWhileWaiting) {
            return !settings.untilCaughtUp();
        }
    }

    private void takeFromStore(StoredMapping stored) {
        Mapping given = settings.mapping();
        settings = settings.completedBy(stored);
        if (!settings.mapping().toJson().equals(given.toJson())) {
            LOG.info(
                    "No mapping is given, so taking the store's. `topics: {}` in --config would return to the default");
        }
    }

    private boolean openAndCount() {
        try (KafkaLog log = patiently(() -> new KafkaLog(settings.kafka()));
                KafkaDeadLetters deadLetters = new KafkaDeadLetters(settings.kafka(), log.admin())) {
            Log.Bounds atStart = patiently(() -> {
                log.topicIds();
                deadLetters.ensureTopics();
                return log.bounds();
            });
            KafkaGroup group = new KafkaGroup(settings.kafka(), log.admin());
            SecondStoreGuard guard = new SecondStoreGuard(redis, settings.store());
            Shards shards = patiently(() -> {
                guard.awaitStoreOrEmptyGroup(group, stopRequested);
                return StoreOpener.open(redis, settings.store(), log, settings.start());
            });
            Instant storeMade = patiently(() -> CreationTime.of(shards));
            LOG.info(
                    "Counting {} into the store {} at {}",
                    String.join(", ", settings.kafka().topics()),
                    settings.store().name(),
                    String.join(", ", redis.places()));
            StoredMapping own = new StoredMapping(
                    settings.mapping().toJson(), settings.kafka().topics());
            // Counting need not wait for it.
            CompletableFuture<Void> noted = CompletableFuture.runAsync(
                            () -> patiently(() -> new StoreNote(settings.kafka(), log.admin())
                                    .keep(Beginning.of(shards).text(), Optional.of(own))),
                            task -> new Daemons("tally-note").newThread(task).start())
                    .exceptionally(Worker::noteFailed);
            boolean caughtUp;
            try (GroupWatch watch = new GroupWatch(group, shards, log, guard, storeMade)) {
                caughtUp = count(log, deadLetters, shards, new Finish(shards, log, atStart), watch);
            }
            noted.completeOnTimeout(null, NOTE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            LOG.info("{}. {}", caughtUp ? "Caught up" : "Stopped", summary());
            return caughtUp || !settings.untilCaughtUp();
        }
    }

    private static @Nullable Void noteFailed(Throwable failure) {
        if (!(failure.getCause() instanceof CancellationException)) {
            LOG.warn("The store's note in Kafka is left to the next start: {}", String.valueOf(failure.getCause()));
        }
        return null;
    }

    private boolean count(KafkaLog log, KafkaDeadLetters deadLetters, Shards shards, Finish finish, GroupWatch watch) {
        InstantSource clock = InstantSource.system();
        Upkeep upkeep = new Upkeep(shards, clock);
        Complaints complaints = new Complaints();
        RepeatingTask sealer = new RepeatingTask(
                "tally-upkeep", UPKEEP_INTERVAL, UPKEEP_INTERVAL, () -> keepUp(upkeep::tick, complaints));
        try {
            boolean caughtUp = false;
            Function<String, RecordDecoder> compiler = compiler(shards);
            String mapping = settings.mapping().toJson();
            SharedDecoder shared = new SharedDecoder(() -> compiler.apply(mapping));
            Mappings mappings = new Mappings(
                    mapping,
                    stored -> settings.given().completedBy(stored).toJson(),
                    text -> text.equals(mapping) ? shared : compiler.apply(text));
            Function<Partition, CommitMetadata> metadata =
                    watch.metadata(settings.kafka().topics(), mappings, vitals);
            try (WriterThread writer = new WriterThread(vitals);
                    ReadAhead source = new ReadAhead(
                            patiently(() -> new KafkaSource(settings.kafka())).committingWith(metadata), shared)) {
                Ingest ingest = settings.ingest(new Ingest.Parts(
                        shards, log, source, deadLetters, mappings, upkeep, meters, writer, clock, Worker::tickMillis));
                source.subscribe(ingest);
                vitals.loopStarted(ingest.progress(), upkeep::backlog);
                try {
                    while (!caughtUp && !stopRequested.getAsBoolean()) {
                        ingest.step();
                        vitals.stepped();
                        watch.check();
                        caughtUp = settings.untilCaughtUp() && ingest.isSettled() && finish.isReached();
                    }
                    if (!caughtUp) {
                        upkeep.stop();
                    }
                    ingest.finish();
                } finally {
                    vitals.loopEnded();
                    ingest.abandon();
                }
            }
            if (caughtUp) {
                keepUp(upkeep::finish, complaints);
            }
            return caughtUp;
        } finally {
            upkeep.stop();
            sealer.close();
        }
    }

    private Function<String, RecordDecoder> compiler(Shards shards) {
        Decoders decoders = new Decoders(settings.registry());
        return text -> decoders.create(Mapping.fromJson(text), shards.layout().zone());
    }

    static long tickMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    // No count depends on upkeep, so its failure never ends the worker.
    static void keepUp(Runnable work, Complaints complaints) {
        try {
            work.run();
        } catch (UnavailableException e) {
            LOG.debug("Sealing waits", e);
        } catch (TallyException e) {
            complaints.say("Cannot seal: " + e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("Sealing failed", e);
        }
    }

    private <T> T patiently(Supplier<T> attempt) {
        Complaints complaints = new Complaints();
        while (!stopRequested.getAsBoolean()) {
            try {
                return attempt.get();
            } catch (UnavailableException e) {
                if (e instanceof MissingTopicException && settings.untilCaughtUp()) {
                    throw new SettingException(String.valueOf(e.getMessage()), e);
                }
                complaints.say(e.getMessage() + "; waiting");
                LockSupport.parkNanos(RETRY.toNanos());
            }
        }
        throw new CancellationException();
    }

    private String summary() {
        StringJoiner parts = new StringJoiner(", ", "Records: ", "");
        for (Outcome outcome : Outcome.values()) {
            if (outcome == Outcome.COUNTED || meters.records(outcome) > 0) {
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
}
