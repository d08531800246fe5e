package dev.tally.query.top;

import dev.tally.query.counts.Query;
import dev.tally.query.question.BadParameterException;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.ScanThrottle;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The entities with the highest counts, the highest first. If the query has a previous period, they go by their rise
 * over that. Those that have only zeros are left out.
 */
public record Ranking(List<Row> rows, Coverage coverage) {
    public static final int DEFAULT_LIMIT = 10;

    /** Ties go by id and then kind, so that a shorter list is always the start of a longer one. */
    static final Comparator<Row> ORDER = Comparator.comparing(Row::score, Ranking::higherFirst)
            .thenComparing(Row::entity)
            .thenComparing(Row::kind);

    /**
     * A count is a Long, or a BigInteger where that is too small.
     *
     * @param previous null unless the list is by the rise
     */
    public record Row(
            String kind,
            String entity,
            Number count,
            @Nullable Number previous) {
        public Row(String kind, String entity, Number count) {
            this(kind, entity, count, null);
        }

        /** What it is ranked by. */
        Number score() {
            return previous == null ? count : big(count).subtract(big(previous));
        }
    }

    /** From the leaders if they prove the list, and otherwise by a scan. */
    public static Ranking of(CounterSource source, Query query, int limit, ScanThrottle throttle) {
        return fromLeaders(source, query, limit).orElseGet(() -> scan(source, query, limit, throttle));
    }

    /** Empty if the leaders prove no list. */
    public static Optional<Ranking> fromLeaders(CounterSource source, Query query, int limit) {
        return ThresholdSearch.run(source, query, limit);
    }

    /** Scans the store. An entity's count is the sum of all its counters that the query selects. */
    public static Ranking scan(CounterSource source, Query query, int limit, ScanThrottle throttle) {
        TopEntities top = new TopEntities(query, limit);
        Coverage coverage = query.readInto(
                top, visitor -> source.scan(query.selection(), visitor, throttle, query::requireCaughtUp));
        return new Ranking(top.inOrder(), coverage);
    }

    /** Resolves a list's filter, in which a comparison asks for a list by the rise. */
    public static Query resolve(Query.Filter filter, CounterSource source, Instant now) {
        try {
            return filter.on(source, now);
        } catch (BadParameterException e) {
            throw e.parameter().equals("compare") ? new BadParameterException("trending", e.problem()) : e;
        }
    }

    public static int parseLimit(@Nullable String text, int max) {
        if (text == null) {
            return DEFAULT_LIMIT;
        }
        int limit = text.strip().matches("\\d{1,9}") ? Integer.parseInt(text.strip()) : 0;
        if (limit < 1 || limit > max) {
            throw new BadParameterException("limit", "must be a whole number from 1 to " + max);
        }
        return limit;
    }

    /** The events that the rows are known to have counts of. Of several, a row does not say which. */
    public Set<String> countedEvents(Query query) {
        return query.events().size() == 1 && !rows.isEmpty() ? Set.copyOf(query.events()) : Set.of();
    }

    private static int higherFirst(Number one, Number other) {
        return one instanceof Long && other instanceof Long
                ? Long.compare(other.longValue(), one.longValue())
                : big(other).compareTo(big(one));
    }

    private static BigInteger big(Number count) {
        return count instanceof BigInteger big ? big : BigInteger.valueOf(count.longValue());
    }
}
