package dev.tally.worker;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.fault.TallyException;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.RecordOutcome;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.LossAcceptance;
import dev.tally.ingest.resume.ResumePoint;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.ingest.resume.StopReason;
import dev.tally.ingest.resume.StoreOpener;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaDeadLetters;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.StoreDescriptorTopic;
import dev.tally.recount.ArchiveBackedLog;
import dev.tally.recount.RecordStorage;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreDescriptor;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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
    private final RecordStorage records;
    private final ScriptRunner redis;
    private final IngestMeters meters;

    private final BooleanSupplier stopRequested;
    private Instant reportDue = Instant.now().plus(REPORT_INTERVAL);

    public Rebuild(
            WorkerSettings settings,
            RecordStorage records,
            ScriptRunner redis,
            IngestMeters meters,
            BooleanSupplier stopRequested) {
        this.settings = settings;
        this.records = records;
        this.redis = redis;
        this.meters = meters;
        this.stopRequested = stopRequested;
    }

    /** Returns false if it was stopped. With {@code accept}, it records each gap and goes on past it. */
    public boolean run(boolean accept, ResumePoint point) {
        ArchiveCatalog catalog = records.catalog();
        try (KafkaLog kafka = new KafkaLog(settings.kafka());
                KafkaDeadLetters deadLetters = new KafkaDeadLetters(settings.kafka(), kafka.admin())) {
            kafka.topicIds();
            deadLetters.ensureTopics();
            records.publishTables(settings.mapping());
            // The workers' own setting may well be latest, which here would count nothing.
            StartPosition start =
                    settings.start() instanceof StartPosition.Latest ? new StartPosition.Earliest() : settings.start();
            Shards shards =
                    StoreOpener.open(redis, settings.store(), ArchiveBackedLog.after(List.of(), kafka, catalog), start);
            new StoreDescriptorTopic(settings.kafka(), kafka.admin())
                    .write(StoreDescriptor.of(shards).text(), Optional.empty());
            warnOfEarlierRecords(shards, catalog, kafka);
            LogCounter counter = new LogCounter(settings, records, deadLetters, meters, stopRequested);
            while (!stopRequested.getAsBoolean()) {
                ArchiveBackedLog log = ArchiveBackedLog.after(ShardState.ofAll(shards), kafka, catalog);
                StoreSnapshot snapshot = new StoreSnapshot(shards, log);
                Optional<StopReason> stop = snapshot.partitions().stream()
                        .flatMap(partition -> snapshot.stop(partition).stream())
                        .findFirst();
                if (stop.isPresent() && !accept) {
                    throw new TallyException(stop.get().message() + ". The archive cannot make up for that."
                            + " To go on and mark those counts as incomplete, add --accept");
                } else if (stop.isPresent()) {
                    LossAcceptance.acceptAll(shards, log, point)
                            .forEach(each -> LOG.warn("Accepted: {}", each.message()));
                } else if (counter.count(shards, log, snapshot.bounds(), this::report) && log.isLive()) {
                    LOG.info(
                            "Rebuilt. Records counted for shards that lacked them: {}",
                            meters.records(RecordOutcome.COUNTED) + meters.recounted());
                    return true;
                }
                catalog = records.catalog();
            }
            return false;
        }
    }

    private static void warnOfEarlierRecords(Shards shards, ArchiveCatalog catalog, TopicLog kafka) {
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

    private void report(long remaining) {
        if (Instant.now().isAfter(reportDue)) {
            LOG.info("Offsets to go: {}", remaining);
            reportDue = Instant.now().plus(REPORT_INTERVAL);
        }
    }
}
