package dev.tally.query.top;

import dev.tally.query.counts.Query;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.question.SplitSelection;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.support.MemoryBudget;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * One page of the values of a breakdown or split, by their counts for one entity, the highest first. If the query has a
 * previous period, they go by their rise over that.
 *
 * @param query as asked, with the kind filled in
 * @param rows with the value in place of an entity
 * @param total how many values have counts, on all pages
 */
public record ValueRanking(
        Query query, String field, int offset, List<Ranking.Row> rows, long total, Coverage coverage) {
    public static final int MAX_OFFSET = 10_000_000;
    private static final int ROW_BYTES = 120;

    /** What to rank, if not entities. */
    public record Subject(String entity, String field, int offset) {
        /** Empty if none of the three is given. */
        public static Optional<Subject> parse(@Nullable String entity, @Nullable String by, @Nullable String offset) {
            if (entity == null && by == null && offset == null) {
                return Optional.empty();
            }
            if (entity == null) {
                throw new BadParameterException(
                        by == null ? "offset" : "by", "is for the values of one entity, so give entity too");
            }
            if (by == null || by.isBlank() || by.contains(",")) {
                throw new BadParameterException(
                        "by", "must name the one breakdown or split field whose values are ranked");
            }
            String skipped = offset == null ? "0" : offset.strip();
            if (!skipped.matches("\\d{1,9}") || Integer.parseInt(skipped) > MAX_OFFSET) {
                throw new BadParameterException("offset", "must be a whole number from 0 to " + MAX_OFFSET);
            }
            return Optional.of(
                    new Subject(Query.checkIds(List.of(entity)).get(0), by.strip(), Integer.parseInt(skipped)));
        }
    }

    /** The filter names no field to group by. */
    public static ValueRanking of(CounterSource source, Query.Filter filter, Instant now, Subject subject, int limit) {
        Query query = Ranking.resolve(
                new Query.Filter(
                        filter.kind() != null ? filter.kind() : onlyKindWith(source, subject.field()),
                        filter.events(),
                        new SplitSelection(filter.splits().where(), List.of(subject.field()), 1, Set.of()),
                        filter.dates(),
                        filter.step(),
                        filter.compare(),
                        filter.partial()),
                source,
                now);
        ValueSums sums = new ValueSums(query, subject.field());
        Coverage coverage =
                query.readInto(sums, visitor -> source.read(List.of(subject.entity()), query.selection(), visitor));

        int kept = subject.offset() + limit;
        PriorityQueue<Ranking.Row> worstFirst = new PriorityQueue<>(Ranking.ORDER.reversed());
        long[] total = {0};
        sums.drain((value, sum) -> {
            if (sum.isZero(ValueSums.COUNT) && sum.isZero(ValueSums.PREVIOUS)) {
                return;
            }
            Ranking.Row row = new Ranking.Row(
                    "",
                    value,
                    sum.exact(ValueSums.COUNT),
                    query.previous() == null ? null : sum.exact(ValueSums.PREVIOUS));
            if (++total[0] <= kept) {
                MemoryBudget.charge(ROW_BYTES);
                worstFirst.add(row);
            } else if (Ranking.ORDER.compare(row, worstFirst.element()) < 0) {
                worstFirst.remove();
                worstFirst.add(row);
            }
        });
        List<Ranking.Row> rows =
                worstFirst.stream().sorted(Ranking.ORDER).skip(subject.offset()).toList();
        return new ValueRanking(query, subject.field(), subject.offset(), rows, total[0], coverage);
    }

    /** Null if no kind has the field, which the query then reports. */
    private static @Nullable String onlyKindWith(CounterSource source, String field) {
        SortedSet<String> kinds = source.mappings(held ->
                        held.isRecent() && !held.splitFields().kindsWith(field).isEmpty())
                .splitFields()
                .kindsWith(field);
        if (kinds.size() > 1) {
            throw new BadParameterException(
                    "kind", "is needed, as several have " + field + ": take one of " + String.join(", ", kinds));
        }
        return kinds.isEmpty() ? null : kinds.first();
    }

    /** The events that the rows are known to have counts of. */
    public Set<String> countedEvents() {
        return query.events().size() == 1 && total > 0 ? Set.copyOf(query.events()) : Set.of();
    }

    /** Null on the last page. */
    public @Nullable Integer nextOffset() {
        return offset + rows.size() < total ? offset + rows.size() : null;
    }
}
