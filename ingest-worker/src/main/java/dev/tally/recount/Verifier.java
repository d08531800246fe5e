package dev.tally.recount;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StopReason;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.mapping.Mapping;
import dev.tally.query.question.DateRange;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.Timeline;
import dev.tally.store.StoreReader;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.SketchReader;
import dev.tally.store.read.SketchReader.Share;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.support.HeapBudget;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Recounts some days under the mappings that the store has recorded, and compares every counter and sketch. Writes nothing. */
public final class Verifier {
    /** How many entities or sketches were compared and differ. At most {@link #MAX_LISTED} of those are listed. */
    public record Result<D>(long compared, long differing, List<D> differences) {}

    private interface Sink {
        void recounted(Batch batch, Partition partition, long endOffset);
    }

    static final int MAX_LISTED = 1_000;

    private final Shards shards;
    private final StoreReader store;
    private final RecordStorage records;
    private final ArchiveBackedLog log;
    private final Periods periods;
    private final MappingDecoders mappings;

    public Verifier(Shards shards, StoreReader store, TopicLog kafka, RecordStorage records) {
        this.shards = shards;
        this.store = store;
        this.records = records;
        log = ArchiveBackedLog.live(ShardState.ofAll(shards), kafka, records.catalog());
        periods = shards.layout().periods();
        mappings = records.mappings(Mapping.DEFAULT, periods.zone());
    }

    /** Without a first date, it begins at the first day that can be recounted. */
    public Verification verify(RequestedDates dates) {
        Granularity granularity = periods.resolution() == Resolution.HOUR ? Granularity.HOUR : Granularity.DAY;
        Timeline asked = new Timeline(periods, granularity, dates.range(ZonedDateTime.now(periods.zone())));
        StoreSnapshot snapshot = snapshot();
        LocalDate from = firstDay(snapshot, asked.range());
        LocalDate to = asked.range().to();
        return new Verification(
                new DateRange(from, to),
                asked,
                verifyCountersAndMinutes(from, to),
                verifySketches(from, to),
                knownCauses(snapshot));
    }

    private LocalDate firstDay(StoreSnapshot snapshot, DateRange range) {

        LocalDate kept = firstKeptDay(snapshot).filter(range.from()::isBefore).orElse(range.from());
        if (kept.isAfter(range.to())) {
            throw new TallyException("retention has removed the counters before " + kept);
        }
        LocalDate whole = firstWholeDay(snapshot).filter(kept::isBefore).orElse(kept);
        boolean askedForMore = !range.from().equals(DateRange.ALL.from()) && whole.isAfter(kept);
        boolean leavesNothing =
                whole.isAfter(kept) && (whole.isAfter(range.to()) || whole.isAfter(LocalDate.now(periods.zone())));
        if (askedForMore || leavesNothing) {
            throw new TallyException(
                    "the records no longer reach back that far: the first day that can be recounted is " + whole
                            + (records.archive() == null ? ". Name an archive for earlier ones" : ""));
        }
        return whole;
    }

    private static List<String> knownCauses(StoreSnapshot snapshot) {
        Set<String> causes = new LinkedHashSet<>();
        snapshot.states().forEach(state -> state.holeCauses().forEach(cause -> causes.add("On record: " + cause)));
        snapshot.states().stream()
                .flatMap(state -> state.positions().keySet().stream())
                .filter(partition -> !snapshot.has(partition))
                .forEach(partition ->
                        causes.add("The store has also counted " + partition.topic() + ", which no --topic names."));
        if (snapshot.states().stream().anyMatch(state -> state.inventory().parked() > 0)) {
            causes.add("Some increments are parked: `tally offsets --settle` counts them.");
        }
        return List.copyOf(causes);
    }

    private StoreSnapshot snapshot() {
        StoreSnapshot snapshot = new StoreSnapshot(shards, log);
        snapshot.partitions().stream()
                .flatMap(partition -> snapshot.stop(partition).stream())
                .filter(stop -> stop.kind() != StopReason.Kind.GAP)
                .findFirst()
                .ifPresent(stop -> {
                    throw new TallyException("cannot verify: " + stop.message());
                });
        return snapshot;
    }

    private Optional<LocalDate> firstWholeDay(StoreSnapshot snapshot) {
        return LogReach.firstWholeDay(snapshot, log, periods.zone());
    }

    /** The first day that retention has left in every shard, if it has removed any. */
    private static Optional<LocalDate> firstKeptDay(StoreSnapshot snapshot) {
        return snapshot.states().stream()
                .map(state -> state.inventory().floor())
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .map(month -> month.atDay(1));
    }

    private Result<CounterDifference> verifyCountersAndMinutes(LocalDate from, LocalDate to) {
        Map<String, Set<String>> breakdowns = store.mappings(held -> false).splitFields().breakdownsOf(null).stream()
                .collect(Collectors.toMap(field -> field, field -> Set.of()));
        Result<CounterDifference> days =
                verifyCounters(new Selection(null, List.of(), from, to).withBreakdowns(breakdowns));
        // A wrong live minute is wrong in its day too, so one list at a time is enough.
        while (days.differing() == 0) {
            Optional<Selection> kept = keptMinutes(from, to);
            Optional<Result<CounterDifference>> wrong =
                    kept.map(this::verifyCounters).filter(minutes -> minutes.differing() > 0);
            if (wrong.isEmpty()) {
                break;
            }
            // Otherwise an hour has expired meanwhile.
            if (kept.equals(keptMinutes(from, to))) {
                return wrong.get();
            }
        }
        return days;
    }

    /** Those of the dates that every shard claims to have whole. */
    private Optional<Selection> keptMinutes(LocalDate from, LocalDate to) {
        int first = periods.firstMinute(from);
        for (ShardInventory inventory : ShardInventory.ofAll(shards)) {
            Instant complete = inventory.minutes().completeFrom();
            if (complete == null || !inventory.minutes().isOn()) {
                return Optional.empty();
            }
            first = Math.max(first, Periods.minuteAt(complete.toEpochMilli()));
        }
        PeriodRange minutes = new PeriodRange(first, periods.firstMinute(to.plusDays(1)) - 1);
        return first > minutes.last()
                ? Optional.empty()
                : Optional.of(new Selection(null, List.of(), Map.of(), periods.date(first), to, minutes));
    }

    /** Reads the records a second time only if something differs, to find out what. */
    private Result<CounterDifference> verifyCounters(Selection days) {
        CounterComparison all = compareCounters(days, List.of(), comparison -> store.scan(days, comparison));
        List<CounterComparison.Subject> differing = all.differing();
        if (differing.isEmpty()) {
            return new Result<>(all.entities(), 0, List.of());
        }
        List<CounterComparison.Subject> detailed = differing.stream()
                .sorted(Comparator.comparing(subject -> subject.entity().isEmpty()))
                .limit(MAX_LISTED)
                .toList();
        List<String> entities = detailed.stream()
                .map(CounterComparison.Subject::entity)
                .filter(entity -> !entity.isEmpty())
                .toList();
        CounterComparison some = compareCounters(days, detailed, comparison -> store.read(entities, days, comparison));
        List<CounterDifference> differences = some.differences().stream()
                .sorted(Comparator.comparing(CounterDifference::entity)
                        .thenComparing(CounterDifference::period)
                        .thenComparing(difference -> difference.series().text()))
                .toList();
        return new Result<>(all.entities(), differing.size(), differences);
    }

    private CounterComparison compareCounters(
            Selection days, List<CounterComparison.Subject> detailed, Consumer<CounterComparison> readEntities) {
        PeriodRange range = Objects.requireNonNullElseGet(
                days.periods(), () -> new PeriodRange(periods.first(days.from()), periods.last(days.to())));
        CounterComparison comparison = new CounterComparison(range::contains, detailed);
        YearMonth floor = store.readTotals(days, comparison).floor();
        if (floor != null) {
            comparison.compareBreakdownsFrom(periods.first(floor.atDay(1)));
        }
        readEntities.accept(comparison);

        recount(days, comparison.offsets(), comparison::recounted);
        return comparison;
    }

    /**
     * Compares the sketches of those days, and of their months as far as the records reach. It reads the records once
     * for each share of the shards that fits the heap, and again for shards that differ, as one may have gone back.
     */
    private Result<SketchDifference> verifySketches(LocalDate from, LocalDate to) {
        StoreSnapshot snapshot = snapshot();
        if (snapshot.states().stream().allMatch(state -> state.ruleHistory().equals(VisitorRuleHistory.NONE))) {
            return new Result<>(0, 0, List.of());
        }
        LocalDate monthStart = from.withDayOfMonth(1);
        LocalDate first = firstWholeDay(snapshot).filter(monthStart::isBefore).isPresent() ? from : monthStart;
        Selection days =
                new Selection(null, List.of(), first, YearMonth.from(to).atEndOfMonth());
        Deque<Share> pending =
                new ArrayDeque<>(shards.all().stream().map(Share::whole).toList());
        // Answers say that these are as former mappings made them.
        Set<Integer> stale = snapshot.origin().orElse(StoreOrigin.UNKNOWN).staleVisitors();
        long sketches = 0;
        long differing = 0;
        List<SketchDifference> listed = new ArrayList<>();
        while (!pending.isEmpty()) {
            SketchComparison comparison = compareSketches(days, pending);
            sketches += comparison.sketches();
            Deque<Share> suspect = new ArrayDeque<>(comparison.differingShares());
            while (!suspect.isEmpty()) {
                List<SketchDifference> found = compareSketches(days, suspect).differences().stream()
                        .filter(difference -> !stale.contains(difference.name().date()))
                        .toList();
                differing += found.size();
                found.stream().limit(MAX_LISTED - (long) listed.size()).forEach(listed::add);
            }
        }
        listed.sort(Comparator.comparing(
                SketchDifference::name, Comparator.comparing(SketchName::entity).thenComparing(SketchName::period)));
        return new Result<>(sketches, differing, listed);
    }

    /** Takes as many of the shards as fit. */
    private SketchComparison compareSketches(Selection days, Deque<Share> pending) {
        SketchComparison comparison = new SketchComparison(days, HeapBudget.VERIFY_SKETCHES);
        SketchReader reader = store.sketches(days);
        while (!pending.isEmpty() && !comparison.isFull()) {
            Share wanted = pending.removeFirst();
            Share read = comparison.read(reader, wanted);
            if (read.to() < wanted.to()) {
                pending.addFirst(new Share(wanted.shard(), read.to(), wanted.to()));
            }
        }
        recount(days, comparison.offsets(), comparison::recounted);
        return comparison;
    }

    /** No batch reaches across one of the offsets. */
    private void recount(Selection days, Set<Map<Partition, Long>> offsets, Sink sink) {
        // Taken last, so that its history of mappings covers every offset that was read.
        StoreSnapshot snapshot = snapshot();
        Instant since = LogReach.firstTimestampFor(days.from(), periods.zone());
        try (ArchiveBackedSource source = new ArchiveBackedSource(log, records.kafka())) {
            Recounter recount = new Recounter(snapshot, shards.layout(), log, source, mappings);
            if (days.isByMinute()) {
                recount.sumByMinute();
            }
            for (Partition partition : snapshot.partitions()) {
                Recounter.Pass pass = recount.begin(partition, since);
                for (long endOffset : offsets.stream()
                        .mapToLong(each -> each.getOrDefault(partition, 0L))
                        .distinct()
                        .sorted()
                        .toArray()) {
                    source.stopAt(partition, endOffset);
                    pass.readTo(endOffset, batch -> sink.recounted(batch, partition, endOffset));
                }
            }
        }
    }
}
