package dev.tally.query.counts;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.query.MemorySource;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.Coverage;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryTest {
    private static final Periods UTC_DAYS = new Periods(ZoneId.of("UTC"), Resolution.DAY);

    private static Query query(Periods periods, RequestedDates dates, Granularity step, boolean compare) {
        return new Query.Filter(null, List.of(), dates, step, compare).on(periods, NOW);
    }

    private static List<String> labels(Timeline timeline, int[] keys) {
        return Arrays.stream(keys).mapToObj(timeline::label).toList();
    }

    @ParameterizedTest
    @CsvSource({"DAY,10", "WEEK,8", "MONTH,7", "YEAR,4"})
    void sumsEqualAnIndependentCountPast64BitsAndBeforeTheEpoch(Granularity step, int labelLength) {
        SplittableRandom random = new SplittableRandom(7);
        ZoneId zone = ZoneId.of("America/St_Johns");
        DateTimeFormatter format =
                step == Granularity.WEEK ? DateTimeFormatter.ISO_WEEK_DATE : DateTimeFormatter.ISO_DATE;
        for (Resolution resolution : Resolution.values()) {
            MemorySource source = new MemorySource(zone.getId(), resolution);
            Map<String, BigInteger> expected = new HashMap<>();
            for (int i = 0; i < 5_000; i++) {
                Instant time = Instant.ofEpochSecond(random.nextLong(-100_000_000, 100_000_000));
                long count = random.nextBoolean() ? random.nextLong() : random.nextInt(-1, 2);
                source.add("e" + i % 3, new Series("entity", "view"), time, count);
                String label = format.format(LocalDate.ofInstant(time, zone)).substring(0, labelLength);
                expected.merge(label, BigInteger.valueOf(count), BigInteger::add);
            }
            expected.values().removeIf(BigInteger.ZERO::equals);
            Query query = query(source.periods(), RequestedDates.parse(null, null, null), step, false);

            Answer answer = Answer.about(
                    source,
                    query,
                    List.of("e0", "e1", "e2"),
                    Answer.Detail.NONE,
                    true,
                    new Answer.CounterLimits(1, Answer.MAX_COUNTERS));

            PeriodSums sums = answer.sum().counters().get(0).current();
            Map<String, BigInteger> found = new HashMap<>();
            sums.forEachNonZero(
                    (count, key) -> found.put(query.timeline().label(key), new BigInteger(count.toString())));
            assertThat(found).isEqualTo(expected);
            assertThat(sums.total().toString())
                    .isEqualTo(expected.values().stream()
                            .reduce(BigInteger.ZERO, BigInteger::add)
                            .toString());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "Europe/Berlin, 2026-03-29, 23, 2026-03-29T00:00+01:00, 2026-03-29T23:00+02:00",
        "Europe/Berlin, 2026-10-25, 25, 2026-10-25T00:00+02:00, 2026-10-25T23:00+01:00",
        "Asia/Kolkata, 2026-10-25, 24, 2026-10-25T00:00+05:30, 2026-10-25T23:00+05:30",
        "America/Santiago, 2022-09-11, 23, 2022-09-11T01:00-03:00, 2022-09-11T23:00-03:00",
        "Australia/Lord_Howe, 2026-04-05, 25, 2026-04-05T00:00+11:00, 2026-04-05T23:30+10:30"
    })
    void aDayHasTheHoursOfItsZone(String zone, String date, int hours, String first, String last) {
        Periods periods = new Periods(ZoneId.of(zone), Resolution.HOUR);
        Timeline timeline = query(periods, RequestedDates.parse(date, date, null), Granularity.HOUR, false)
                .timeline();

        assertThat(labels(timeline, timeline.keys()))
                .hasSize(hours)
                .doesNotHaveDuplicates()
                .startsWith(first)
                .endsWith(last);
    }

    @ParameterizedTest
    @CsvSource({
        ",, 30d, 2026-12-06/2027-01-04, 2026-11-06/2026-12-05",
        ",, 1 week, 2026-12-29/2027-01-04, 2026-12-22/2026-12-28",
        ",, 1Y, 2026-01-05/2027-01-04, 2025-01-05/2026-01-04",
        "2026-03-01, 2026-03-31,, 2026-03-01/2026-03-31, 2026-02-01/2026-02-28",
        "2026-03-01, 2026-03-30,, 2026-03-01/2026-03-30, 2026-01-30/2026-02-28"
    })
    void thePreviousPeriodEndsWhereTheRangeBegins(String from, String to, String last, String range, String previous) {
        Query query = query(UTC_DAYS, RequestedDates.parse(from, to, last), Granularity.DAY, true);

        assertThat(query.timeline().range()).hasToString(range);
        assertThat(query.previous().range()).hasToString(previous);
    }

    @Test
    void todayIsTheStoresToday() {
        Periods kiritimati = new Periods(ZoneId.of("Pacific/Kiritimati"), Resolution.DAY);

        assertThat(query(kiritimati, RequestedDates.parse(null, null, "1d"), Granularity.DAY, false)
                        .timeline()
                        .range())
                .hasToString("2027-01-05/2027-01-05");
    }

    @Test
    void allHistoryHasNoPreviousPeriod() {
        assertThatThrownBy(() -> query(UTC_DAYS, RequestedDates.parse(null, null, null), Granularity.DAY, true))
                .hasMessageStartingWith("--compare needs a range");
    }

    @Test
    void shortfallsMarkOnlyThePeriodsThatTheyTouch() {
        Coverage coverage = new Coverage(
                Instant.parse("2027-01-03T23:00:00Z"),
                List.of(
                        new Coverage.Hole(null, Instant.parse("2026-06-01T00:00:00Z")),
                        new Coverage.Hole(
                                Instant.parse("2026-12-09T23:00:00Z"), Instant.parse("2026-12-10T01:00:00Z"))),
                YearMonth.of(2026, 12),
                0);
        Timeline timeline = query(
                        UTC_DAYS, RequestedDates.parse("2026-11-30", "2027-01-04", null), Granularity.DAY, false)
                .timeline();

        List<IncompleteRange> incompleteRanges = IncompleteRange.find(coverage, timeline, NOW);

        assertThat(incompleteRanges)
                .extracting(part -> part.reason().label())
                .containsExactly("behind", "gap", "expired");
        assertThat(labels(timeline, IncompleteRange.keys(incompleteRanges, timeline, timeline.keys())))
                .containsExactly("2026-11-30", "2026-12-09", "2026-12-10", "2027-01-03", "2027-01-04");
    }
}
