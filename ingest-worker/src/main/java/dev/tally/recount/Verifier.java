package dev.tally.recount;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.fault.TallyException;
import dev.tally.ingest.Log;
import dev.tally.ingest.Mappings;
import dev.tally.ingest.Recount;
import dev.tally.ingest.Stop;
import dev.tally.ingest.Survey;
import dev.tally.mapping.Limits;
import dev.tally.mapping.Mapping;
import dev.tally.store.CounterSource.Selection;
import dev.tally.store.ShardState;
import dev.tally.store.Shards;
import dev.tally.store.SketchName;
import dev.tally.store.SketchReader;
import dev.tally.store.StoreReader;
import dev.tally.store.Switches;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Recounts some days under the mappings that the store has recorded, and compares every counter and sketch. Writes nothing. */
public final class Verifier {
    /** Of the entities and shards' totals that differ, the differences list {@link #MAX_ITEMISED} at most. */
    public record Result(long entities, long differing, List<Difference> differences) {}

    /** Of the sketches that differ, the differences list {@link #MAX_ITEMISED} at most. */
    public record SketchResult(long sketches, long differing, List<SketchDifference> differences) {}

    private interface Sink {
        void recounted(Batch batch, Partition partition, long cut);
    }

    public static final int MAX_ITEMISED = 1_000;

    private static final Duration AHEAD = Duration.ofHours(Limits.HOURS_AHEAD);

    private final Shards shards;
    private final StoreReader store;
    private final Records records;
    private final WholeLog log;
    private final Periods periods;
    private final Mappings mappings;

    public Verifier(Shards shards, StoreReader store, Log kafka, Records records) {
        this.shards = shards;
        this.store = store;
        this.records = records;
        log = WholeLog.live(ShardState.ofAll(shards), kafka, records.catalog());
        periods = shards.layout().periods();
        mappings = records.mappings(Mapping.DEFAULT, periods.zone());
    }

    public Survey survey() {
        Survey survey = new Survey(shards, log);
        survey.partitions().stream()
                .flatMap(partition -> survey.stop(partition).stream())
                .filter(stop -> stop.kind() != Stop.Kind.GAP)
                .findFirst()
                .ifPresent(stop -> {
                    throw new TallyException("cannot verify: " + stop.message());
                });
        return survey;
    }

    /** The first day that no lost record can have counted on. Empty if none is lost. */
    public Optional<LocalDate> firstWholeDay(Survey survey) {
        return survey.partitions().stream()
                .map(survey::standing)
                .filter(standing -> !standing.reachesBackToOrigin())
                .map(standing ->
                        log.timeAt(standing.partition(), standing.extent().start()))
                .max(Comparator.naturalOrder())
                .map(time ->
                        LocalDate.ofInstant(time.plus(AHEAD), periods.zone()).plusDays(1));
    }

    /** The first day that retention has left in every shard, if it has removed any. */
    public static Optional<LocalDate> firstKeptDay(Survey survey) {
        return survey.states().stream()
                .map(state -> state.contents().floor())
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .map(month -> month.atDay(1));
    }

    /** Reads the records a second time only if something differs, to find out what. */
    public Result verify(LocalDate from, LocalDate to) {
        Selection days = new Selection(null, List.of(), from, to);
        Audit all = audit(days, List.of(), audit -> store.scan(days, audit));
        List<Audit.Subject> unbalanced = all.unbalanced();
        if (unbalanced.isEmpty()) {
            return new Result(all.entities(), 0, List.of());
        }
        List<Audit.Subject> itemised = unbalanced.stream()
                .sorted(Comparator.comparing(subject -> subject.entity().isEmpty()))
                .limit(MAX_ITEMISED)
                .toList();
        List<String> entities = itemised.stream()
                .map(Audit.Subject::entity)
                .filter(entity -> !entity.isEmpty())
                .toList();
        Audit some = audit(days, itemised, audit -> store.read(entities, days, audit));
        List<Difference> differences = some.differences().stream()
                .sorted(Comparator.comparing(Difference::entity)
                        .thenComparing(Difference::period)
                        .thenComparing(difference -> difference.series().text()))
                .toList();
        return new Result(all.entities(), unbalanced.size(), differences);
    }

    private Audit audit(Selection days, List<Audit.Subject> itemised, Consumer<Audit> readEntities) {
        int first = periods.first(days.from());
        int last = periods.last(days.to());
        Audit audit = new Audit(period -> period >= first && period <= last, itemised);
        store.readTotals(days, audit);
        readEntities.accept(audit);

        recount(days.from(), audit.offsets(), audit::recounted);
        return audit;
    }

    /**
     * Compares the sketches of those days, and of their months as far as the records reach. It reads the records once
     * for each share of the shards that fits the heap, and again for shards that differ, as one may have gone back.
     */
    public SketchResult verifySketches(LocalDate from, LocalDate to) {
        Survey survey = survey();
        if (survey.states().stream().allMatch(state -> state.switches().equals(Switches.NONE))) {
            return new SketchResult(0, 0, List.of());
        }
        LocalDate monthStart = from.withDayOfMonth(1);
        LocalDate first = firstWholeDay(survey).filter(monthStart::isBefore).isPresent() ? from : monthStart;
        Selection days =
                new Selection(null, List.of(), first, YearMonth.from(to).atEndOfMonth());
        Deque<Integer> open =
                new ArrayDeque<>(survey.states().stream().map(ShardState::shard).toList());
        long sketches = 0;
        long differing = 0;
        List<SketchDifference> listed = new ArrayList<>();
        while (!open.isEmpty()) {
            SketchAudit audit = auditSketches(days, open);
            sketches += audit.sketches();
            Deque<Integer> suspect = new ArrayDeque<>(audit.differences().stream()
                    .map(SketchDifference::shard)
                    .distinct()
                    .toList());
            while (!suspect.isEmpty()) {
                List<SketchDifference> found = auditSketches(days, suspect).differences();
                differing += found.size();
                found.stream().limit(MAX_ITEMISED - (long) listed.size()).forEach(listed::add);
            }
        }
        listed.sort(Comparator.comparing(
                SketchDifference::name, Comparator.comparing(SketchName::entity).thenComparing(SketchName::period)));
        return new SketchResult(sketches, differing, listed);
    }

    /** Takes as many of the shards as fit. */
    private SketchAudit auditSketches(Selection days, Deque<Integer> open) {
        SketchAudit audit = new SketchAudit(days);
        SketchReader reader = new SketchReader(store, days);
        while (!open.isEmpty() && audit.bytes() < Runtime.getRuntime().maxMemory() / 4) {
            int shard = open.removeFirst();
            reader.scan(shard, page -> audit.stored(shard, page));
        }
        recount(days.from(), audit.offsets(), audit::recounted);
        return audit;
    }

    /** No batch reaches across one of the offsets. */
    private void recount(LocalDate from, Set<Map<Partition, Long>> offsets, Sink sink) {
        // Taken last, so that its history of mappings covers every offset that was read.
        Survey survey = survey();
        Instant since = from.atStartOfDay(periods.zone()).toInstant().minus(AHEAD);
        try (WholeSource source = new WholeSource(log, records.kafka())) {
            Recount recount = new Recount(survey, shards.layout(), log, source, mappings);
            for (Partition partition : survey.partitions()) {
                Recount.Pass pass = recount.begin(partition, since);
                for (long cut : offsets.stream()
                        .mapToLong(each -> each.getOrDefault(partition, 0L))
                        .distinct()
                        .sorted()
                        .toArray()) {
                    source.haltAt(partition, cut);
                    pass.readTo(cut, batch -> sink.recounted(batch, partition, cut));
                }
            }
        }
    }
}
