package dev.tally.benchmarks.year;

import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.event.Series;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.top.Ranking.Row;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The hundred most viewed listings between two dates. */
record TopQuestion(String label, LocalDate from, LocalDate to) {
    static final int LIMIT = 100;

    private static final String EVENT = "view";
    /** The last of them is expected to get a twentieth of the views of the hundredth. */
    private static final int CANDIDATES = 20 * LIMIT;

    Query query(TallyStore store) {
        return new Query.Filter(null, List.of(EVENT), new RequestedDates(from, to, null), Granularity.TOTAL, false)
                .on(store.reader(), Instant.now());
    }

    String path() {
        return "/v1/top?event=" + EVENT + "&from=" + from + "&to=" + to + "&limit=" + LIMIT;
    }

    /** From the generator's own counts of the most popular listings. */
    List<Row> expected(Year year) {
        int first = (int) ChronoUnit.DAYS.between(year.date(0), from);
        int end = (int) ChronoUnit.DAYS.between(year.date(0), to) + 1;
        return IntStream.range(0, year.listings())
                .filter(listing -> year.rank(listing) <= (long) CANDIDATES * year.every())
                .mapToObj(listing -> new Row(
                        Series.DEFAULT_KIND,
                        year.ids().of(listing),
                        Arrays.stream(year.counts(listing)[Listings.EVENTS.indexOf(EVENT)], first, end)
                                .asLongStream()
                                .sum()))
                .filter(row -> row.count().longValue() > 0)
                .sorted(Comparator.comparingLong((Row row) -> -row.count().longValue())
                        .thenComparing(Row::entity))
                .limit(LIMIT)
                .toList();
    }

    void check(List<Row> found, List<Row> expected) {
        if (!found.equals(expected)) {
            throw new IllegalStateException("The top list is wrong: " + label);
        }
    }
}
