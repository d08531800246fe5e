package dev.tally.query;

import dev.tally.event.Periods;
import dev.tally.store.CounterSource;
import dev.tally.store.Coverage;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A question fitted to a store's calendar, to be put about any entities.
 *
 * @param kind null for all
 * @param events empty for all
 * @param previous the period to compare with, read at the same instant
 */
public record Query(
        @Nullable String kind,
        List<String> events,
        Splits splits,
        Timeline timeline,
        @Nullable Timeline previous) {

    /** The filters as asked, checked without the store. */
    public record Filter(
            @Nullable String kind, List<String> events, Splits splits, Dates dates, Step step, boolean compare) {
        public Filter(@Nullable String kind, List<String> events, Dates dates, Step step, boolean compare) {
            this(kind, events, Splits.NONE, dates, step, compare);
        }

        public Filter {
            if (kind != null) {
                checkName("kind", kind);
            }
            events.forEach(event -> checkName("event", event));
            events = events.stream().distinct().toList();
        }

        private static void checkName(String parameter, String name) {
            if (name.isEmpty() || name.chars().anyMatch(c -> c < ' ')) {
                throw new BadParameter(parameter, "must be a name without control characters");
            }
        }

        public Filter with(Dates other) {
            return new Filter(kind, events, splits, other, step, compare);
        }

        /** Also checks the splits against the store. */
        public Query on(CounterSource source, Instant now) {
            splits.check(source, kind);
            return on(source.periods(), now);
        }

        public Query on(Periods periods, Instant now) {
            LocalDate today = LocalDate.ofInstant(now, periods.zone());
            return new Query(
                    kind,
                    events,
                    splits,
                    new Timeline(periods, step, dates.range(today)),
                    compare ? new Timeline(periods, step, dates.previous(today)) : null);
        }
    }

    /** The ids without repeats, in the order asked. */
    public static List<String> checkIds(List<String> ids) {
        for (String id : ids) {
            // Half a surrogate pair has no UTF-8, and would be looked up as a question mark.
            if (id.isEmpty() || id.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
                throw new BadParameter("entity", "must be valid text, and not empty");
            }
        }
        return ids.size() == 1 ? ids : ids.stream().distinct().toList();
    }

    /** Gives the entities in no order, and one with very many counters in several parts, as do the next two. */
    public Coverage read(CounterSource source, List<String> entities, Consumer<EntityCounts> next) {
        return collect(next, visitor -> source.read(entities, selection(), visitor));
    }

    public Coverage readTotals(CounterSource source, Consumer<EntityCounts> next) {
        return collect(next, visitor -> source.readTotals(selection(), visitor));
    }

    public Coverage scan(CounterSource source, Consumer<EntityCounts> next) {
        return collect(next, visitor -> source.scan(selection(), visitor));
    }

    private Coverage collect(Consumer<EntityCounts> next, Function<CounterSource.Visitor, Coverage> reading) {
        return SplitWatch.read(this, new Collector(timeline, splits.by(), next), reading);
    }

    /** All the dates read, the previous period's included. */
    public Timeline whole() {
        return previous == null
                ? timeline
                : new Timeline(
                        timeline.periods(),
                        timeline.step(),
                        new DateRange(previous.range().from(), timeline.range().to()));
    }

    CounterSource.Selection selection() {
        DateRange range = whole().range();
        return new CounterSource.Selection(kind, events, splits.where(), range.from(), range.to());
    }
}
