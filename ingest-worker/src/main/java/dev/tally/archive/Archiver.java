package dev.tally.archive;

import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaPartitionRecords;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.KafkaSource;
import dev.tally.kafka.MissingTopicException;
import dev.tally.kafka.TablesTopic;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.WireFormat;
import dev.tally.place.Place;
import dev.tally.schemas.EventAvro;
import dev.tally.store.format.MappingHistory;
import dev.tally.support.ThrottledLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The loop of {@code tally archive}: fills a segment for each partition, and writes out each that is finished. */
public final class Archiver {
    public record Settings(
            KafkaSettings kafka,
            Mapping mapping,
            @Nullable RegistrySettings registry,
            RollPolicy rollPolicy,
            boolean untilCaughtUp) {}

    private static final Logger LOG = LoggerFactory.getLogger(Archiver.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);
    private static final Duration LAG_INTERVAL = Duration.ofSeconds(5);

    private final Settings settings;
    private final Place place;
    private final KafkaLog log;
    private final KafkaSource source;
    private final ArchiveLag lag;
    private final TableArchiver tables;
    private final ArchivedErasures erasures;
    private final OpenSegments segments;
    private final Map<Partition, TopicLog.OffsetRange> atStart;
    private final @Nullable Decoders schemaArchiver;
    private final ThrottledLog throttledLog = new ThrottledLog();
    private Instant lagUpdateDue = Instant.MIN;
    private long records;

    private Archiver(Settings settings, Place place, KafkaLog log, KafkaSource source, ArchiveLag lag) {
        this.settings = settings;
        this.place = place;
        this.log = log;
        this.source = source;
        this.lag = lag;
        atStart = log.bounds().extents();
        // This also shows at once whether the place can be written to.
        ArchivedSchemas.keep(place, EventAvro.SCHEMA);
        erasures = new ArchivedErasures(place);
        tables = new TableArchiver(
                new ArchivedTables(place),
                new TablesTopic(settings.kafka()),
                settings.mapping().tables());
        settings.mapping().schemas().forEach(text -> ArchivedSchemas.keep(place, text));
        RegistrySettings registry = settings.mapping().wire() == WireFormat.AVRO_BARE ? null : settings.registry();
        schemaArchiver = registry == null ? null : Decoders.readingFrom(ArchivedSchemas.keeping(place, registry));
        segments = new OpenSegments(place, log, source, settings.rollPolicy(), lag);
    }

    /** Returns false if it was stopped before it had caught up, where that was asked for. */
    public static boolean run(
            Settings given, Supplier<Settings> completed, Place place, ArchiveLag lag, BooleanSupplier stopRequested) {
        ThrottledLog throttledLog = new ThrottledLog();
        while (!stopRequested.getAsBoolean()) {
            try {
                return attempt(completed.get(), place, lag, stopRequested);
            } catch (UnavailableException e) {
                if (e instanceof MissingTopicException && given.untilCaughtUp()) {
                    throw new SettingException(String.valueOf(e.getMessage()), e);
                }
                lag.waiting(true);
                throttledLog.warn(e.getMessage() + "; waiting");
                LockSupport.parkNanos(RETRY_BACKOFF.toNanos());
            }
        }
        return !given.untilCaughtUp();
    }

    private static boolean attempt(Settings settings, Place place, ArchiveLag lag, BooleanSupplier stopRequested) {
        // Archivers to different places must not share out the partitions between them.
        String group = ArchivedOffsets.groupPrefix(settings.kafka())
                + MappingHistory.idOf(place.toString()).substring(0, 8);
        try (KafkaLog log = new KafkaLog(settings.kafka());
                KafkaSource source = KafkaSource.inGroup(settings.kafka(), group)) {
            Archiver archiver = new Archiver(settings, place, log, source, lag);
            LOG.info(
                    "Archiving {} to {}, as the group {}",
                    String.join(", ", settings.kafka().topics()),
                    place,
                    group);
            return archiver.loop(stopRequested);
        }
    }

    private boolean loop(BooleanSupplier stopRequested) {
        try (segments) {
            source.subscribe(segments);
            boolean caughtUp = false;
            while (!caughtUp && !stopRequested.getAsBoolean()) {
                boolean healthy = true;
                try {
                    caughtUp = finishSegments();
                } catch (UnavailableException e) {
                    throttledLog.warn(e.getMessage() + "; waiting");
                    healthy = false;
                }
                lag.waiting(!healthy || !segments.stops().isEmpty());
                read(healthy);
            }
            writeWhatIsLeft();
            LOG.info("{}. Records archived: {}", caughtUp ? "Caught up" : "Stopped", records);
            return caughtUp || !settings.untilCaughtUp();
        }
    }

    /** Writes one file at most, so that the group hears from this member in between. Returns whether to end. */
    private boolean finishSegments() {
        tables.copyIfDue(log.admin());
        erasures.copyIfDue(log);
        segments.resume();
        for (Segment segment : segments.all()) {
            segment.finishIfOld();
            if (settings.untilCaughtUp() && segment.end() >= targetOf(segment.partition)) {
                segment.finish();
            }
        }
        boolean updatingLag = Instant.now().isAfter(lagUpdateDue);
        if (updatingLag) {
            lagUpdateDue = Instant.now().plus(LAG_INTERVAL);
            lag.updateEnds(log.bounds());
        }
        segments.all().stream().filter(Segment::isFinished).findFirst().ifPresent(this::write);
        return settings.untilCaughtUp() && isCaughtUp(updatingLag);
    }

    private void read(boolean wanted) {
        Set<Partition> unfinished = segments.all().stream()
                .filter(segment -> wanted && !segment.isFinished())
                .map(segment -> segment.partition)
                .collect(Collectors.toSet());
        Duration timeout =
                !wanted ? RETRY_BACKOFF : unfinished.size() < segments.all().size() ? Duration.ZERO : POLL;
        try {
            for (KafkaPartitionRecords batch : source.fetch(unfinished, timeout)) {
                Segment segment = segments.of(batch.partition());
                if (segment != null) {
                    segment.append(batch, schemaArchiver != null);
                }
            }
        } catch (UnavailableException e) {
            throttledLog.warn(e.getMessage() + "; reading on from the last file");
            segments.abandon();
        }
    }

    private void write(Segment segment) {
        if (schemaArchiver != null) {
            segment.schemas.fetchAll(schemaArchiver);
        }
        // A consumer reads on at the same offsets in a topic that was made again.
        if (!segment.topicId.equals(log.topicIds().get(segment.partition.topic()))) {
            segments.abandon();
            return;
        }
        source.commitAsOwner(
                segment.partition, new PendingFile(segment.topicId, segment.start, segment.end()).asCommit());
        ArchiveFile file = segment.writeTo(place);
        source.commit(Map.of(segment.partition, file.end()), true);
        segments.continueAfter(file);
        records += file.records();
        throttledLog.resolve("Archiving again");
        LOG.debug("Wrote {}", file.name());
    }

    private void writeWhatIsLeft() {
        try {
            for (Segment segment : segments.all()) {
                segment.finish();
                if (segment.isFinished() && segments.allResumed()) {
                    write(segment);
                }
            }
        } catch (UnavailableException e) {
            LOG.warn("{}; the last records stay in Kafka for the next archiver", e.getMessage());
        }
    }

    private long targetOf(Partition partition) {
        TopicLog.OffsetRange extent = atStart.get(partition);
        return extent == null ? 0 : extent.end();
    }

    private boolean isCaughtUp(boolean mayList) {
        Map<Partition, ArchiveLag.Entry> own = lag.entries();
        if (!segments.allResumed()
                || segments.all().stream().anyMatch(segment -> segment.start < targetOf(segment.partition))) {
            return false;
        }
        if (!segments.stops().isEmpty()) {
            throw new TallyException(segments.stops().iterator().next());
        }
        return own.keySet().containsAll(atStart.keySet()) || (mayList && isListedWhole());
    }

    /** Other members may own some partitions, and then only a listing tells. */
    private boolean isListedWhole() {
        ArchiveCatalog catalog = ArchiveCatalog.of(place, settings.kafka().consumedTopics());
        return log.bounds().extents().entrySet().stream().allMatch(present -> {
            TopicLog.OffsetRange extent = present.getValue();
            ArchiveFile last = catalog.last(present.getKey(), extent.topicId());
            if (last != null && last.validEnd(log, extent) < last.end()) {
                throw new TallyException(OpenSegments.truncation(last));
            }
            return Math.max(extent.start(), last == null ? 0 : last.end()) >= targetOf(present.getKey());
        });
    }
}
