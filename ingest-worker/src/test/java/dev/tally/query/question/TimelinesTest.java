package dev.tally.query.question;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.store.format.MinuteWindow;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimelinesTest {
    private static final Instant NOW = Instant.parse("2025-03-31T10:20:30Z");
    private static final MinuteWindow TWO_DAYS =
            new MinuteWindow(Duration.ofDays(2), 1, Instant.parse("2025-03-29T10:00:00Z"));

    private static Timelines.Pair of(
            Resolution resolution, MinuteWindow minutes, RequestedDates dates, Granularity step) {
        DateRange history = new DateRange(LocalDate.of(2024, 1, 1), LocalDate.of(2025, 3, 31));
        return new Timelines(new Periods(ZoneOffset.UTC, resolution), () -> minutes, () -> history)
                .of(dates, step, dates.comparison() != null, NOW);
    }

    @ParameterizedTest
    @CsvSource({
        ",, mtd, previous, 2025-03-01/2025-03-31, 2025-02-01/2025-02-28",
        ",, ytd, previous, 2025-01-01/2025-03-31, 2024-01-01/2024-03-31",
        ",, MTD, year, 2025-03-01/2025-03-31, 2024-03-01/2024-03-31",
        ",, 7d, year, 2025-03-25/2025-03-31, 2024-03-25/2024-03-31",
        ",, 6m, year, 2024-10-01/2025-03-31, 2023-10-01/2024-03-31",
        "2025-02-01, 2025-02-28,, year, 2025-02-01/2025-02-28, 2024-02-01/2024-02-29",
        ",, 30min, previous, 2025-03-31T09:51Z/2025-03-31T10:21Z, 2025-03-31T09:21Z/2025-03-31T09:51Z",
        ",, 24 hours, previous, 2025-03-30T10:21Z/2025-03-31T10:21Z, 2025-03-29T10:21Z/2025-03-30T10:21Z"
    })
    void findsARangeAndTheOneToCompareWith(
            String from, String to, String last, String compareTo, String current, String previous) {
        Timelines.Pair pair = of(
                Resolution.DAY,
                TWO_DAYS,
                RequestedDates.parse(from, to, last).with(null, compareTo),
                Granularity.TOTAL);
        assertThat(pair.current().label(0)).isEqualTo(current);
        assertThat(pair.previous().label(0)).isEqualTo(previous);
    }

    @Test
    void anHourlyStoreWithoutMinutesWidensToWholeHours() {
        Timelines.Pair pair = of(
                Resolution.HOUR,
                MinuteWindow.OFF,
                RequestedDates.parse(null, null, "2h").with(null, "previous"),
                Granularity.TOTAL);
        assertThat(pair.current().label(0)).isEqualTo("2025-03-31T08:00Z/2025-03-31T11:00Z");
        assertThat(pair.previous().label(0)).isEqualTo("2025-03-31T05:00Z/2025-03-31T08:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "HOUR, false, America/New_York, 2025-03-01, 2025-03-30, DAY, 2025-03-01T05:00:00Z, false",
        "DAY, false, Europe/London, 2024-01-01, 2024-12-31, YEAR, 2024-01-01T00:00:00Z, false",
        "DAY, false, Europe/London, 2025-01-01, 2025-02-28, DAY, 2025-01-01T00:00:00Z, false",
        "DAY, true, Asia/Kathmandu, 2025-03-30, 2025-03-31, DAY, 2025-03-29T18:15:00Z, true"
    })
    void takesThePeriodsThatGiveAnotherZoneExactly(
            Resolution resolution,
            boolean minutes,
            String zone,
            String from,
            String to,
            Granularity step,
            Instant start,
            boolean byMinute) {
        Timeline timeline = of(
                        resolution,
                        minutes ? TWO_DAYS : MinuteWindow.OFF,
                        RequestedDates.parse(from, to, null).with(zone, null),
                        step)
                .current();
        assertThat(timeline.periods().start(timeline.covered().first()).toInstant())
                .isEqualTo(start);
        assertThat(timeline.periods().end(timeline.covered().last())).isEqualTo(timeline.end());
        assertThat(timeline.covered().isOfMinutes()).isEqualTo(byMinute);
    }

    @Test
    void allHistoryIsHeldAgainstAZoneOnlyWhereItHasCounts() {
        Timeline timeline = of(
                        Resolution.HOUR,
                        MinuteWindow.OFF,
                        RequestedDates.parse(null, null, "all").with("Europe/Berlin", null),
                        Granularity.DAY)
                .current();
        assertThat(timeline.label(timeline.key(timeline.periods()
                        .at(Instant.parse("2024-06-30T22:00:00Z").toEpochMilli()))))
                .isEqualTo("2024-07-01");
    }

    @ParameterizedTest
    @CsvSource({
        "DAY, false, Europe/Berlin, 7d,, DAY, fall inside the days of UTC",
        "DAY, false, Europe/London, 7d,, DAY, fall inside the days of UTC",
        "HOUR, false, Asia/Kolkata, all,, MONTH, fall inside the hours of UTC",
        "DAY, true, Europe/Berlin, 3d,, DAY, minutes reach back only to 2025-03-29T11:00+01:00",
        "DAY, true, Europe/Berlin, 1d, year, DAY, minutes reach back only to",
        "DAY, false,, 24h,, TOTAL, --recent",
        "HOUR, false,, 30min,, TOTAL, --recent",
        "HOUR, false,, 1d,, MINUTE, --recent",
        "DAY, true,, 24h, year, TOTAL, only for whole days",
        "DAY, true,, all, previous, TOTAL, needs a range",
        "DAY, true, Europe/Berln, 1d,, DAY, Europe/Berlin",
        "DAY, true,, 1d, month, DAY, previous or year",
        "DAY, true,, month,, DAY, mtd"
    })
    void refusesWhatTheStoreCannotGiveExactly(
            Resolution resolution,
            boolean minutes,
            String zone,
            String last,
            String compareTo,
            Granularity step,
            String why) {
        assertThatThrownBy(() -> of(
                        resolution,
                        minutes ? TWO_DAYS : MinuteWindow.OFF,
                        RequestedDates.parse(null, null, last).with(zone, compareTo),
                        step))
                .isInstanceOf(BadParameterException.class)
                .hasMessageContaining(why);
    }
}
