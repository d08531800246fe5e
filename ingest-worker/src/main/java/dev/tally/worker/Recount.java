package dev.tally.worker;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreEraser;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaDeadLetters;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.StoreDescriptorTopic;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.StoredMapping;
import dev.tally.recount.ArchiveBackedLog;
import dev.tally.recount.ArchiveBackedSource;
import dev.tally.recount.BoundedSource;
import dev.tally.recount.DryRun;
import dev.tally.recount.EmptyRecountGuard;
import dev.tally.recount.NextGeneration;
import dev.tally.recount.RecordStorage;
import dev.tally.recount.RecountPlan;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.format.Layout;
import dev.tally.store.generation.GenerationSwitch;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.read.StoreTracker;
import dev.tally.store.shard.ShardProbe;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreDescriptor;
import java.time.Duration;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a store again into a second generation, while the first goes on, and then switches to it. */
public final class Recount {
    private static final Logger LOG = LoggerFactory.getLogger(Recount.class);

    /** Rounds of catching up go on until one is this short, so that the last fits well into the pause. */
    private static final Duration SHORT_ROUND = GenerationSwitch.MAX_PAUSE.dividedBy(3);

    private static final int MAX_ROUNDS = 4;
    private static final int MAX_PAUSES = 5;

    /** The old generation stays for the reads under way. Those take longer in a store that took long to recount. */
    private static final Duration LEAST_GRACE = Duration.ofSeconds(2);

    private static final Duration MOST_GRACE = Duration.ofMinutes(1);

    /** The store, where it is to be, and the first date to recount: null for the store's start. */
    public record Request(
            Shards old, ScriptRunner servers, @Nullable LocalDate since) {}

    private final WorkerSettings settings;
    private final RecordStorage records;
    private final KafkaLog kafka;
    private final Request request;
    private final Shards old;
    private final Layout layout;
    private final ArchiveCatalog catalog;
    private final MappingDecoders mappings;

    public Recount(WorkerSettings settings, RecordStorage records, KafkaLog kafka, Request request) {
        this.settings = settings;
        this.records = records;
        this.kafka = kafka;
        this.request = request;
        old = request.old();
        layout = old.layout().changedBy(settings.store(), request.servers().ranged());
        if (request.since() != null && !layout.periods().equals(old.layout().periods())) {
            throw new SettingException("Another zone or resolution changes every day's counts: leave out --since");
        }
        if (layout.shards() < request.servers().deployments().size()) {
            throw new SettingException("--shards must be at least the number of servers");
        }
        catalog = records.catalog();
        mappings = records.mappings(settings.mapping(), layout.zone());
    }

    public DryRun.Result dryRun(ObjDoubleConsumer<String> progress) {
        ArchiveBackedLog log = log(old);
        try (ArchiveBackedSource source = new ArchiveBackedSource(log, settings.kafka())) {
            return new DryRun(old, plan(log, source), log, source, mappings)
                    .run(layout, share -> progress.accept("counting", share));
        }
    }

    /** Returns its plan, once every reader sees the result. */
    public RecountPlan run(IngestMeters meters, BooleanSupplier stopRequested, ObjDoubleConsumer<String> progress) {
        long began = System.nanoTime();
        NextGeneration next = new NextGeneration(old, request.servers(), layout, InstantSource.system());
        RecountPlan plan;
        try (KafkaDeadLetters deadLetters = new KafkaDeadLetters(settings.kafka(), kafka.admin());
                RecountWatch watch = new RecountWatch(next, stopRequested, progress)) {
            deadLetters.ensureTopics();
            plan = prepare(next, watch);
            countAndSwitch(next, new LogCounter(settings, records, deadLetters, meters, watch::mustStop), watch);
        } catch (TallyException e) {
            throw failed(next, e);
        }
        Duration grace = Duration.ofNanos(
                Math.max(LEAST_GRACE.toNanos(), Math.min(MOST_GRACE.toNanos(), (System.nanoTime() - began) / 8)));
        long switched = System.nanoTime();
        describe(next.shards());
        // An erasure that came after the last round has reached only the old generation.
        StoreEraser.apply(next.shards(), kafka.erasures());
        LOG.info("Switched. The old generation stays for {} s, for the reads under way", grace.toSeconds());
        await(switched, grace);
        next.removeOld();
        return plan;
    }

    private RecountPlan prepare(NextGeneration next, RecountWatch watch) {
        ArchiveBackedLog log = log(old);
        try (ArchiveBackedSource source = new ArchiveBackedSource(log, settings.kafka())) {
            RecountPlan plan = plan(log, source);
            if (!settings.rejectUnreadable()) {
                new EmptyRecountGuard(plan, layout, mappings).check(old, source);
            }
            if (Layout.formatOf(ShardProbe.ofFirstShard(old).layout()) < Layout.NEWEST_FORMAT) {
                // Only once the recount is known to be possible, as it shuts out the workers of earlier releases.
                FormatMigration.run(old);
                plan = plan(log, source);
            }
            records.publishTables(settings.mapping());
            next.begin();
            watch.start(old);
            next.prepare(plan, log, source, mappings, watch::advance);
            // For a user who may not read their topic. Counting then purges whatever the copy brought.
            var unused = new RecordedErasures(next.shards()).record(new RecordedErasures(old).list(), false);
            return plan;
        }
    }

    private RecountPlan plan(ArchiveBackedLog log, BoundedSource source) {
        StoreSnapshot snapshot = new StoreSnapshot(old, log);
        LocalDate since = request.since();
        if (since != null) {
            return RecountPlan.since(since, snapshot, log, source, layout);
        } else if (!RecountPlan.reachesStart(snapshot) && changesOnlyPlacement(snapshot)) {
            return RecountPlan.copyOnly(snapshot, log, source, layout);
        }
        return RecountPlan.fromStart(snapshot, log, layout);
    }

    private boolean changesOnlyPlacement(StoreSnapshot snapshot) {
        return layout.periods().equals(old.layout().periods())
                && !(layout.equals(old.layout()) && request.servers().hasServersOf(old.redis()))
                && MappingDecoders.latest(snapshot.states(), kafka::isReplay)
                        .map(stored -> Mapping.upgradedText(stored.text())
                                .equals(settings.mapping().toJson()))
                        .orElse(true);
    }

    private void countAndSwitch(NextGeneration next, LogCounter counter, RecountWatch watch) {
        for (int pauses = 0; pauses < MAX_PAUSES; pauses++) {
            for (int round = 0; round < MAX_ROUNDS; round++) {
                long began = System.nanoTime();
                catchUp(next.shards(), counter, watch, pauses + round == 0 ? "counting" : "catching up");
                if (System.nanoTime() - began < SHORT_ROUND.toNanos()) {
                    break;
                }
            }
            next.pause();
            long paused = System.nanoTime();
            catchUp(next.shards(), counter, watch, "switching");
            // By then every reader has seen the pause, and looks for the switch before each read.
            await(paused, StoreTracker.RECHECK_INTERVAL);
            if (next.commit()) {
                return;
            }
        }
        throw new TallyException("The new generation could not catch up within a pause of "
                + GenerationSwitch.MAX_PAUSE.toSeconds() + " s: `tally status` shows any open transaction");
    }

    /** Counts all that the log holds now. */
    private void catchUp(Shards shards, LogCounter counter, RecountWatch watch, String phase) {
        ArchiveBackedLog log = log(shards);
        StoreSnapshot snapshot = new StoreSnapshot(shards, log);
        double total = snapshot.partitions().stream()
                .map(snapshot::offsets)
                .mapToLong(offsets -> offsets.extent().end() - offsets.lowest())
                .sum();
        if (!counter.count(
                shards,
                log,
                snapshot.bounds(),
                remaining -> watch.advance(phase, 1 - remaining / Math.max(1, total)))) {
            watch.check();
            StoreSnapshot stopped = new StoreSnapshot(shards, log);
            throw new TallyException(stopped.partitions().stream()
                    .flatMap(partition -> stopped.stop(partition).stream())
                    .map(stop -> stop.message())
                    .findFirst()
                    .orElse("A partition stopped"));
        }
    }

    private ArchiveBackedLog log(Shards shards) {
        return ArchiveBackedLog.live(ShardState.ofAll(shards), kafka, catalog);
    }

    private void describe(Shards shards) {
        List<ShardState> states = ShardState.ofAll(shards);
        Optional<StoredMapping> mapping = MappingDecoders.latest(states, kafka::isReplay);
        new StoreDescriptorTopic(settings.kafka(), kafka.admin())
                .write(StoreDescriptor.of(shards).text(), mapping);
    }

    private static TallyException failed(NextGeneration next, TallyException cause) {
        if (next.mayHaveSwitched()) {
            return new TallyException(
                    cause.getMessage() + ". The store may have switched: run the recount again", cause);
        }
        try {
            next.abandon();
        } catch (TallyException e) {
            LOG.warn("What the recount has written stays until the next one removes it: {}", e.getMessage());
        }
        return cause instanceof SettingException
                ? cause
                : new TallyException(cause.getMessage() + ". The store is as it was", cause);
    }

    private static void await(long sinceNanos, Duration duration) {
        for (long left; (left = sinceNanos + duration.toNanos() - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
