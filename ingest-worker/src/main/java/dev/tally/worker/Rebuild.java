package dev.tally.worker;

import dev.tally.archive.Catalog;
import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.Acceptance;
import dev.tally.ingest.Complaints;
import dev.tally.ingest.Ingest;
import dev.tally.ingest.Log;
import dev.tally.ingest.Mappings;
import dev.tally.ingest.Meters;
import dev.tally.ingest.Outcome;
import dev.tally.ingest.ResumePoint;
import dev.tally.ingest.Start;
import dev.tally.ingest.Stop;
import dev.tally.ingest.StoreOpener;
import dev.tally.ingest.Survey;
import dev.tally.ingest.Upkeep;
import dev.tally.ingest.Vitals;
import dev.tally.kafka.KafkaDeadLetters;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.StoreNote;
import dev.tally.recount.Records;
import dev.tally.recount.WholeLog;
import dev.tally.recount.WholeSource;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.Beginning;
import dev.tally.store.ShardState;
import dev.tally.store.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker outside the group, for which the archive and Kafka are one log. It ends where Kafka did when it began. */
public final class Rebuild {
    private static final Logger LOG = LoggerFactory.getLogger(Rebuild.class);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(10);

    private final WorkerSettings settings;
    private final Records records;
    private final ScriptRunner redis;
    private final Meters meters;
    private final Complaints complaints = new Complaints();
    private final BooleanSupplier stopRequested;

    public Rebuild(
            WorkerSettings settings,
            Records records,
            ScriptRunner redis,
            Meters meters,
            BooleanSupplier stopRequested) {
        this.settings = settings;
        this.records = records;
        this.redis = redis;
        this.meters = meters;
        this.stopRequested = stopRequested;
    }

    /** Returns false if it was stopped. With {@code accept}, it records each gap and goes on past it. */
    public boolean run(boolean accept, ResumePoint point) {
        Catalog catalog = records.catalog();
        try (KafkaLog kafka = new KafkaLog(settings.kafka());
                KafkaDeadLetters deadLetters = new KafkaDeadLetters(settings.kafka(), kafka.admin())) {
            kafka.topicIds();
            deadLetters.ensureTopics();
            // The workers' own setting may well be latest, which here would count nothing.
            Start start = settings.start() instanceof Start.Latest ? new Start.Earliest() : settings.start();
            Shards shards = StoreOpener.open(redis, settings.store(), WholeLog.after(List.of(), kafka, catalog), start);
            new StoreNote(settings.kafka(), kafka.admin())
                    .keep(Beginning.of(shards).text());
            warnOfEarlierRecords(shards, catalog, kafka);
            while (!stopRequested.getAsBoolean()) {
                WholeLog log = WholeLog.after(ShardState.ofAll(shards), kafka, catalog);
                Survey survey = new Survey(shards, log);
                Optional<Stop> stop = survey.partitions().stream()
                        .flatMap(partition -> survey.stop(partition).stream())
                        .findFirst();
                if (stop.isPresent() && !accept) {
                    throw new TallyException(stop.get().message() + ". The archive cannot make up for that."
                            + " To go on and mark those counts as incomplete, add --accept");
                } else if (stop.isPresent()) {
                    Acceptance.acceptAll(shards, log, point).forEach(each -> LOG.warn("Accepted: {}", each.message()));
                } else if (count(shards, log, deadLetters, survey.bounds()) && log.isLive()) {
                    LOG.info("Rebuilt. Records counted that no shard had: {}", meters.records(Outcome.COUNTED));
                    return true;
                }
                catalog = records.catalog();
            }
            return false;
        }
    }

    private static void warnOfEarlierRecords(Shards shards, Catalog catalog, Log kafka) {
        ShardState.ofAll(shards).stream()
                .map(ShardState::origin)
                .filter(Objects::nonNull)
                .limit(1)
                .flatMap(origin -> origin.starts().entrySet().stream())
                .filter(start -> !kafka.isReplay(start.getKey().topic()))
                .filter(start -> catalog.runs(start.getKey(), start.getValue().topicId()).stream()
                        .anyMatch(run -> run.start() < start.getValue().offset()))
                .findFirst()
                .ifPresent(start -> LOG.warn(
                        "The store began at offset {} of {}, and takes no earlier record. A new --name would take all",
                        start.getValue().offset(),
                        start.getKey()));
    }

    /** Returns whether every shard got as far as this log leads. */
    private boolean count(Shards shards, WholeLog log, KafkaDeadLetters deadLetters, Log.Bounds target) {
        InstantSource clock = InstantSource.system();
        Upkeep upkeep = new Upkeep(shards, clock);
        try (WriterThread writer = new WriterThread(new Vitals(System::nanoTime));
                WholeSource source = new WholeSource(log, settings.kafka())) {
            Mappings mappings =
                    records.mappings(settings.mapping(), shards.layout().zone());
            Ingest ingest = settings.ingest(new Ingest.Parts(
                    shards, log, source, deadLetters, mappings, upkeep, meters, writer, clock, Worker::tickMillis));
            source.subscribe(ingest);
            Instant upkeepDue = clock.instant().plus(Worker.UPKEEP_INTERVAL);
            Instant reportDue = clock.instant().plus(REPORT_INTERVAL);
            while (!stopRequested.getAsBoolean() && ingest.progress().stopped().isEmpty()) {
                ingest.step();
                Map<Partition, Long> confirmed = ingest.progress().confirmed();
                if (confirmed.keySet().containsAll(target.extents().keySet()) && left(target, source, confirmed) == 0) {
                    ingest.finish();
                    if (isReached(new Survey(shards, log), target, source)) {
                        Worker.keepUp(upkeep::finish, complaints);
                        return true;
                    }
                }
                if (clock.instant().isAfter(upkeepDue)) {
                    Worker.keepUp(upkeep::tick, complaints);
                    upkeepDue = clock.instant().plus(Worker.UPKEEP_INTERVAL);
                }
                if (clock.instant().isAfter(reportDue)) {
                    LOG.info("Offsets to go: {}", left(target, source, confirmed));
                    reportDue = clock.instant().plus(REPORT_INTERVAL);
                }
            }
            ingest.finish();
            return false;
        }
    }

    private static long left(Log.Bounds target, WholeSource source, Map<Partition, Long> confirmed) {
        return target.extents().entrySet().stream()
                .mapToLong(end -> Math.min(end.getValue().end(), source.halt(end.getKey()))
                        - confirmed.getOrDefault(end.getKey(), end.getValue().start()))
                .filter(offsets -> offsets > 0)
                .sum();
    }

    private static boolean isReached(Survey survey, Log.Bounds target, WholeSource source) {
        return target.extents().entrySet().stream()
                .filter(end -> survey.has(end.getKey()))
                .allMatch(end -> {
                    Partition partition = end.getKey();
                    return source.halt(partition) < end.getValue().end()
                            ? survey.standing(partition).lowest() >= source.halt(partition)
                            : survey.isCountedUpTo(partition, end.getValue().end());
                });
    }
}
