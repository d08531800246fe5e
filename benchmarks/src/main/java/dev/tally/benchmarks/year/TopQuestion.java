package dev.tally.benchmarks.year;

import com.fasterxml.jackson.databind.JsonNode;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The hundred listings with the most of some events, or of all, between two dates. */
record TopQuestion(String label, List<String> events, LocalDate from, LocalDate to) {
    static final int LIMIT = 100;

    /** The last of them is expected to get a twentieth of the views of the hundredth. */
    private static final int CANDIDATES = 20 * LIMIT;

    /** By views. */
    TopQuestion(String label, LocalDate from, LocalDate to) {
        this(label, List.of("view"), from, to);
    }

    static Row row(JsonNode json) {
        return new Row(
                json.required("kind").asText(),
                json.required("entity").asText(),
                json.required("count").asLong());
    }

    List<String> flags() {
        List<String> flags = new ArrayList<>(List.of("--from=" + from, "--to=" + to, "--limit=" + LIMIT));
        events.forEach(event -> flags.add("--event=" + event));
        return flags;
    }

    Query query(TallyStore store) {
        return new Query.Filter(null, events, new RequestedDates(from, to, null), Granularity.TOTAL, false)
                .on(store.reader(), Instant.now());
    }

    String path() {
        return "/v1/top?"
                + flags().stream().map(flag -> flag.substring("--".length())).collect(Collectors.joining("&"));
    }

    /** From the generator's own counts of the most popular listings. */
    List<Row> expected(Year year) {
        int first = (int) ChronoUnit.DAYS.between(year.date(0), from);
        int end = (int) ChronoUnit.DAYS.between(year.date(0), to) + 1;
        return IntStream.range(0, year.listings())
                .filter(listing -> year.rank(listing) <= (long) CANDIDATES * year.every())
                .mapToObj(listing ->
                        new Row(Series.DEFAULT_KIND, year.ids().of(listing), sum(year.counts(listing), first, end)))
                .filter(row -> row.count().longValue() > 0)
                .sorted(Comparator.comparingLong((Row row) -> -row.count().longValue())
                        .thenComparing(Row::entity))
                .limit(LIMIT)
                .toList();
    }

    private long sum(int[][] counts, int firstDay, int endDay) {
        return IntStream.range(0, counts.length)
                .filter(event -> events.isEmpty() || events.contains(Listings.EVENTS.get(event)))
                .flatMap(event -> Arrays.stream(counts[event], firstDay, endDay))
                .asLongStream()
                .sum();
    }

    void check(List<Row> found, List<Row> expected) {
        if (!found.equals(expected)) {
            throw new IllegalStateException("The top list is wrong: " + label);
        }
    }
}
