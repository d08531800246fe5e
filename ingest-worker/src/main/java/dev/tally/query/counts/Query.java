package dev.tally.query.counts;

import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.question.CatchingUpException;
import dev.tally.query.question.DateRange;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.question.Timeline;
import dev.tally.query.question.Timelines;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.RecordedMappings;
import dev.tally.store.shard.ScanThrottle;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A filter resolved against a store's calendar and mappings. It can be run for any entities.
 *
 * @param kind null for all
 * @param events empty for all
 * @param previous the period to compare with, read at the same instant
 * @param partial whether a store that has never caught up may answer
 */
public record Query(
        @Nullable String kind,
        List<String> events,
        SplitSelection splits,
        Timeline timeline,
        @Nullable Timeline previous,
        boolean partial) {

    /** The filters as asked, checked without the store. */
    public record Filter(
            @Nullable String kind,
            List<String> events,
            SplitSelection splits,
            RequestedDates dates,
            Granularity step,
            boolean compare,
            boolean partial) {
        public Filter(
                @Nullable String kind, List<String> events, RequestedDates dates, Granularity step, boolean compare) {
            this(kind, events, SplitSelection.NONE, dates, step, compare, false);
        }

        public Filter {
            if (kind != null) {
                checkName("kind", kind);
            }
            events.forEach(event -> checkName("event", event));
            events = events.stream().distinct().toList();
            compare |= dates.comparison() != null;
        }

        private static void checkName(String parameter, String name) {
            if (name.isEmpty() || name.chars().anyMatch(c -> c < ' ')) {
                throw new BadParameterException(parameter, "must be a name without control characters");
            }
        }

        public Filter with(RequestedDates other) {
            return new Filter(kind, events, splits, other, step, compare, partial);
        }

        /** Also checks the kind and the splits against the store. */
        public Query on(CounterSource source, Instant now) {
            if (kind != null) {
                checkKind(source, kind);
            }
            return new Filter(kind, events, splits.on(source, kind), dates, step, compare, partial)
                    .on(
                            new Timelines(
                                    source.periods(),
                                    source::minutes,
                                    () -> CountedDates.of(
                                            source, source.periods().zone(), now)),
                            now);
        }

        private static void checkKind(CounterSource source, String kind) {
            RecordedMappings known = source.mappings(mappings -> mappings.hasKind(kind));
            // A store that has recorded no mapping yet cannot tell.
            if (!known.entries().isEmpty() && !known.hasKind(kind)) {
                throw new BadParameterException(
                        "kind",
                        "names " + kind + ", which no mapping of this store counts"
                                + SplitSelection.choices(kind, known.kinds()));
            }
        }

        /** As for a store without minutes. */
        public Query on(Periods periods, Instant now) {
            return on(new Timelines(periods, () -> MinuteWindow.OFF, () -> DateRange.ALL), now);
        }

        private Query on(Timelines timelines, Instant now) {
            Timelines.Pair pair = timelines.of(dates, step, compare, now);
            return new Query(kind, events, splits, pair.current(), pair.previous(), partial);
        }
    }

    /** The ids without repeats, in the order asked. */
    public static List<String> checkIds(List<String> ids) {
        for (String id : ids) {
            // Half a surrogate pair has no UTF-8, and would be looked up as a question mark.
            if (id.isEmpty() || id.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
                throw new BadParameterException("entity", "must be valid text, and not empty");
            }
        }
        return ids.size() == 1 ? ids : ids.stream().distinct().toList();
    }

    /** Gives the entities in no order, and one with very many counters in several parts, as do the next two. */
    public Coverage read(CounterSource source, List<String> entities, Consumer<EntityCounts> next) {
        return collect(next, visitor -> source.read(entities, selection(), visitor));
    }

    public Coverage readTotals(CounterSource source, Consumer<EntityCounts> next) {
        SplitSelection.BreakdownField breakdown = splits.breakdown();
        if (breakdown != null) {
            throw new BadParameterException(
                    "entity", "is needed, as the breakdown " + breakdown.name() + " is kept for each entity");
        }
        return collect(next, visitor -> source.readTotals(selection(), visitor));
    }

    public Coverage scan(CounterSource source, Consumer<EntityCounts> next) {
        return scan(source, coverage -> {}, next);
    }

    /** First tells the coverage that is known before any entity is read. */
    public Coverage scan(CounterSource source, Consumer<Coverage> atStart, Consumer<EntityCounts> next) {
        return collect(
                next,
                visitor ->
                        source.scan(selection(), visitor, ScanThrottle.FREE, atStart.andThen(this::requireCaughtUp)));
    }

    private Coverage collect(Consumer<EntityCounts> next, Function<CounterSource.Visitor, Coverage> reading) {
        return readInto(new CountAggregator(timeline, previous, splits.by(), next), reading);
    }

    /** Reads into the visitor, and gives the coverage with what the splits lack. */
    public Coverage readInto(CounterSource.Visitor visitor, Function<CounterSource.Visitor, Coverage> reading) {
        if (splits.breakdown() != null && selection().isByMinute()) {
            throw new BadParameterException(
                    splits.by().isEmpty() ? "where" : "by",
                    "names a breakdown, and those are not kept by the minute: ask for whole days in the store's zone");
        }
        Coverage coverage = MissingSplitTracker.read(this, visitor, reading);
        requireCaughtUp(coverage);
        return coverage;
    }

    /** Throws {@link CatchingUpException} if counts with this coverage must not be given. */
    public void requireCaughtUp(Coverage coverage) {
        if (coverage.neverCaughtUp() && !partial) {
            throw new CatchingUpException();
        }
    }

    /** All the dates read, the previous period's included. */
    public Timeline whole() {
        return previous == null ? timeline : timeline.since(previous);
    }

    public CounterSource.Selection selection() {
        Timeline whole = whole();
        Periods periods = whole.periods();
        PeriodRange read = whole.covered();
        return new CounterSource.Selection(
                        kind,
                        events,
                        splits.valuesToRead(),
                        periods.date(read.first()),
                        periods.date(read.last()),
                        whole.isOfStoredDays() ? null : read)
                .withBreakdowns(splits.breakdownsToRead());
    }
}
