package dev.tally.recount;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.PartitionOffsets;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.format.Holes;
import dev.tally.store.format.Layout;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.shard.ShardState;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which records a recount counts again, and which days it copies.
 *
 * @param since the days before it are copied, and the others are made from the log alone; null if nothing is copied
 * @param starts where the new mapping begins in each partition, with the history up to there
 */
public record RecountPlan(StoreSnapshot snapshot, @Nullable LocalDate since, Map<Partition, Position> starts) {
    /** Whether the log holds all that the store is made of. */
    public static boolean reachesStart(StoreSnapshot snapshot) {
        return snapshot.partitions().stream().map(snapshot::offsets).allMatch(PartitionOffsets::reachesBackToOrigin);
    }

    public static RecountPlan fromStart(StoreSnapshot snapshot, TopicLog log, Layout layout) {
        requireEveryTopic(snapshot);
        if (!reachesStart(snapshot)) {
            throw tooShort(
                    "the store's start",
                    earliestDay(snapshot, log, layout.zone()).orElseThrow());
        }
        Map<Partition, Position> starts = new HashMap<>();
        for (Partition partition : snapshot.partitions()) {
            PartitionOffsets offsets = snapshot.offsets(partition);
            MappingHistory none = new MappingHistory(offsets.extent().topicId(), offsets.topicIds(), 0, List.of());
            starts.put(partition, new Position(offsets.firstOffset(), Position.NO_EPOCH, none));
        }
        return new RecountPlan(snapshot, null, starts);
    }

    public static RecountPlan since(
            LocalDate since, StoreSnapshot snapshot, TopicLog log, BoundedSource source, Layout layout) {
        earliestDay(snapshot, log, layout.zone()).filter(since::isBefore).ifPresent(earliest -> {
            throw tooShort(since.toString(), earliest);
        });
        return copying(since, snapshot, log, source, layout.zone());
    }

    /** Copies every day. It reads only the records that some shards have and others lack. */
    public static RecountPlan copyOnly(StoreSnapshot snapshot, TopicLog log, BoundedSource source, Layout layout) {
        return copying(Periods.LAST_DATE, snapshot, log, source, layout.zone());
    }

    public boolean isCopyOnly() {
        return Periods.LAST_DATE.equals(since);
    }

    private static RecountPlan copying(
            LocalDate since, StoreSnapshot snapshot, TopicLog log, BoundedSource source, ZoneId zone) {
        requireEveryTopic(snapshot);
        requireSound(snapshot);
        Instant time = LogReach.firstTimestampFor(since, zone);
        Map<Partition, Position> starts = new HashMap<>();
        for (Partition partition : snapshot.partitions()) {
            if (!log.isReplay(partition.topic())) {
                starts.put(
                        partition,
                        startAt(
                                snapshot.offsets(partition),
                                log.offsetAt(partition, time).orElse(Long.MAX_VALUE)));
            }
        }
        for (Partition partition : snapshot.partitions()) {
            if (log.isReplay(partition.topic())) {
                PartitionOffsets offsets = snapshot.offsets(partition);
                starts.put(partition, startAt(offsets, firstAffectedCopy(offsets, source, time, starts)));
            }
        }
        return new RecountPlan(snapshot, since, starts);
    }

    private static Position startAt(PartitionOffsets offsets, long wanted) {
        long offset = Math.max(offsets.firstOffset(), Math.min(wanted, offsets.lowest()));
        Position furthest = offsets.furthest();
        MappingHistory history = furthest.history();
        return new Position(
                        offset,
                        offset == furthest.offset() ? furthest.epoch() : Position.NO_EPOCH,
                        new MappingHistory(
                                history.topicId(), history.topicIds(), history.revision(), history.spansBelow(offset)))
                .withRefusals(furthest.refusals());
    }

    /** A replayed copy must be judged again if its original is, or the two could both count. */
    private static long firstAffectedCopy(
            PartitionOffsets replay, BoundedSource source, Instant time, Map<Partition, Position> starts) {
        long from = Math.max(replay.firstOffset(), replay.extent().start());
        return RecordSearch.first(
                source,
                replay.partition(),
                from,
                replay.lowest(),
                copy -> copy.timestamp() >= time.toEpochMilli()
                        || copy.earlierRejections().stream().anyMatch(place -> {
                            Position start = starts.get(place.partition());
                            return start != null && place.offset() >= start.offset();
                        }));
    }

    /** Across an accepted loss the log does not tell what was counted, even if an archive has those records. */
    static Optional<LocalDate> earliestDay(StoreSnapshot snapshot, TopicLog log, ZoneId zone) {
        Stream<LocalDate> afterLosses = snapshot.states().stream()
                .flatMap(state -> Holes.endOfLostRecords(state.holes()).stream())
                .map(end -> LocalDate.ofInstant(end, zone).plusDays(1));
        return Stream.concat(LogReach.firstWholeDay(snapshot, log, zone).stream(), afterLosses)
                .max(Comparator.naturalOrder());
    }

    private static TallyException tooShort(String wanted, LocalDate earliest) {
        return new TallyException("The records do not reach back to " + wanted + ". The earliest"
                + " date that would do is --since " + earliest + "; an archive may reach further back");
    }

    private static void requireEveryTopic(StoreSnapshot snapshot) {
        for (ShardState state : snapshot.states()) {
            for (Partition partition : state.freshMillis().keySet()) {
                Position position = state.positions().get(partition);
                if (!snapshot.has(partition) && position != null && position.offset() > 0) {
                    throw new SettingException("The store also counts the topic " + partition.topic()
                            + ", whose counts a recount would drop: name it with --topic or under `topics`");
                }
            }
        }
    }

    private static void requireSound(StoreSnapshot snapshot) {
        for (ShardState state : snapshot.states()) {
            if (!state.exists() || !state.inventory().missingKeys().isEmpty()) {
                throw new TallyException("Shard " + state.shard()
                        + " is missing or damaged, so it cannot be copied: see `tally offsets`");
            }
        }
        for (Partition partition : snapshot.partitions()) {
            snapshot.stop(partition).ifPresent(stop -> {
                throw new TallyException(stop.advice());
            });
        }
    }

    public Position start(Partition partition) {
        return Objects.requireNonNull(starts.get(partition));
    }

    /** How far the store has counted what the log still has. */
    long end(Partition partition) {
        PartitionOffsets offsets = snapshot.offsets(partition);
        return Math.min(offsets.furthest().offset(), offsets.extent().end());
    }

    /** Retention drops the days before it. */
    LocalDate firstKeptDay() {
        return snapshot.states().stream()
                .map(state -> state.inventory().floor())
                .filter(Objects::nonNull)
                .max(YearMonth::compareTo)
                .map(month -> month.atDay(1))
                .orElse(Periods.FIRST_DATE);
    }

    /** The store as it would stand, had this mapping applied from the starts. */
    StoreSnapshot applyTo(StoreSnapshot present, String mappingId) {
        Map<Partition, Position> positions = new HashMap<>();
        starts.forEach((partition, start) -> {
            MappingHistory kept = start.history();
            List<MappingHistory.Span> spans = new ArrayList<>(kept.spans());
            spans.add(new MappingHistory.Span(start.offset(), mappingId));
            positions.put(
                    partition,
                    start.at(present.offsets(partition).furthest().offset(), Position.NO_EPOCH)
                            .withHistory(new MappingHistory(kept.topicId(), kept.topicIds(), kept.revision(), spans)));
        });
        return present.with(positions);
    }

    /** The offsets that parts were copied at, ascending. Each must lie on the one line from the start to the present. */
    long[] offsetsOf(Collection<Map<Partition, Position>> copiedAt, StoreSnapshot present, Partition partition) {
        Position start = start(partition);
        Position unread = new Position(present.offsets(partition).firstOffset(), Position.NO_EPOCH, start.history());
        Position furthest = present.offsets(partition).furthest();
        List<Position> positions = copiedAt.stream()
                .map(each -> each.getOrDefault(partition, unread))
                .distinct()
                .toList();
        if (present.stop(partition).isPresent()
                || !positions.stream().allMatch(each -> start.isContinuedBy(each) && each.isContinuedBy(furthest))) {
            throw new UnavailableException(
                    "The store or the log went back in " + partition + " while the store was copied");
        }
        return positions.stream()
                .mapToLong(Position::offset)
                .distinct()
                .sorted()
                .toArray();
    }
}
