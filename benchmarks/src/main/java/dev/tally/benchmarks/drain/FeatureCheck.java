package dev.tally.benchmarks.drain;

import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.event.Series;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.top.Ranking;
import dev.tally.query.top.ValueRanking;
import dev.tally.query.visitors.VisitorQuestion;
import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;

/** Makes sure that a feature was at work, by holding the site's views against what the traffic's odds give. */
record FeatureCheck(CounterSource store, LocalDate day) {
    private static final double TOLERANCE = 0.04;
    private static final Answer.CounterLimits LIMITS = new Answer.CounterLimits(0, Answer.MAX_COUNTERS);

    void check(Workload workload) {
        if (workload.feature().isEmpty()) {
            return;
        }
        double views = views(List.of());
        if (workload == Workload.SPLITS) {
            for (String device : WorkloadRecords.DEVICES) {
                mustBeNear(
                        "Views on " + device,
                        views(List.of("device=" + device)),
                        views / WorkloadRecords.DEVICES.size());
            }
        } else if (workload == Workload.BREAKDOWN) {
            ValueRanking.Subject busiest =
                    new ValueRanking.Subject(Listings.Ids.NUMERIC.of(Listings.number(1)), "source", 0);
            List<Ranking.Row> rows = ValueRanking.of(
                            store, filter(List.of()), Instant.now(), busiest, Ranking.DEFAULT_LIMIT)
                    .rows();
            if (rows.size() < 2 || rows.stream().anyMatch(row -> row.entity().equals(Series.OTHER))) {
                throw new IllegalStateException("The busiest listing's sources are " + rows);
            }
        } else {
            Answer visitors = VisitorQuestion.of(store, filter(List.of()), true, List.of(), Instant.now())
                    .aboutAll(LIMITS);
            mustBeNear(
                    "Visitors",
                    total(visitors),
                    -WorkloadRecords.VISITORS * Math.expm1(-views / WorkloadRecords.VISITORS));
        }
    }

    private double views(List<String> where) {
        return total(Answer.aboutAll(store, filter(where).on(store, Instant.now()), LIMITS));
    }

    private Query.Filter filter(List<String> where) {
        return new Query.Filter(
                null,
                List.of("view"),
                SplitSelection.parse(where, List.of()),
                new RequestedDates(day, day, null),
                Granularity.TOTAL,
                false,
                false);
    }

    private static double total(Answer answer) {
        SeriesCounts views = Objects.requireNonNull(answer.sum()).counters().get(0);
        return views.current().total().doubleValue();
    }

    private static void mustBeNear(String what, double found, double expected) {
        if (Math.abs(found - expected) > TOLERANCE * expected) {
            throw new IllegalStateException(what + " are " + found + ", and should be about " + expected);
        }
    }
}
