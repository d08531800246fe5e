package dev.tally.query.question;

import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.store.format.Layout;
import dev.tally.store.format.MinuteWindow;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides whether a store's own periods or its minutes answer a question, or refuses it because neither can. */
public final class Timelines {
    public record Pair(Timeline current, @Nullable Timeline previous) {}

    private static final String SWITCH_ON = "start a worker with --recent 48h";

    /** A longer range is checked against another zone only where the store has counts. */
    private static final int MAX_CHECKED_DAYS = 4_000;

    private final Periods periods;
    private final Supplier<MinuteWindow> window;
    private final Supplier<DateRange> history;

    /** The suppliers read the store, so they are asked only when it matters. */
    public Timelines(Periods periods, Supplier<MinuteWindow> window, Supplier<DateRange> history) {
        this.periods = periods;
        this.window = window;
        this.history = history;
    }

    public Pair of(RequestedDates dates, Granularity step, boolean compare, Instant now) {
        ZonedDateTime there = now.atZone(dates.zoneOr(periods.zone()));
        if (dates.minutes() > 0) {
            return endingNow(dates, step, compare, there);
        }
        ZoneId zone = there.getZone();
        Timeline current = Timeline.ofDates(periods, step, dates.range(there), zone);
        Timeline previous = compare ? Timeline.ofDates(periods, step, dates.previous(there), zone) : null;
        if (step == Granularity.MINUTE || (step == Granularity.HOUR && periods.resolution() == Resolution.DAY)) {
            if (!window.get().isOn()) {
                throw new BadParameterException(
                        "step", "cannot be " + step.label() + ", since " + finestPeriod() + ": " + SWITCH_ON);
            }
        } else if (!needsMinutesInZone(current) && (previous == null || !needsMinutesInZone(previous))) {
            return new Pair(current, previous);
        } else if (previous != null) {
            requireMinutes(previous);
        }
        return new Pair(current.byMinute(), previous == null ? null : previous.byMinute());
    }

    private Pair endingNow(RequestedDates dates, Granularity step, boolean compare, ZonedDateTime now) {
        if (compare && dates.comparison() == Comparison.YEAR) {
            throw new BadParameterException(
                    "compare-to", "can be year only for whole days, as minutes are not kept that long");
        }
        int length = dates.minutes();
        int last = Periods.minuteAt(now.toInstant().toEpochMilli());
        MinuteWindow minutes = window.get();
        boolean hoursWillDo = periods.resolution() == Resolution.HOUR
                && step != Granularity.MINUTE
                && length % 60 == 0
                && now.getMinute() == now.withZoneSameInstant(periods.zone()).getMinute();
        if (hoursWillDo && minutes.kept().toMinutes() < (compare ? 2L : 1L) * length) {
            // Widened, so as to hold all of the span.
            int first = periods.stored(last - length + 1);
            int hours = 1 + (int) ChronoUnit.HOURS.between(periods.start(first), now);
            PeriodRange before = new PeriodRange(
                    hourAt(periods.start(first).minusHours(hours)),
                    hourAt(periods.start(first).minusMinutes(1)));
            return pair(step, now.getZone(), new PeriodRange(first, periods.stored(last)), compare ? before : null);
        }
        if (!minutes.isOn()) {
            throw new BadParameterException("last", "cannot be so fine, since " + finestPeriod() + ": " + SWITCH_ON);
        }
        return pair(
                step,
                now.getZone(),
                new PeriodRange(last - length + 1, last),
                compare ? new PeriodRange(last - 2 * length + 1, last - length) : null);
    }

    private int hourAt(ZonedDateTime time) {
        return periods.at(time.toInstant().toEpochMilli());
    }

    private Pair pair(Granularity step, ZoneId zone, PeriodRange current, @Nullable PeriodRange previous) {
        return new Pair(
                Timeline.ofPeriods(periods, step, current, zone),
                previous == null ? null : Timeline.ofPeriods(periods, step, previous, zone));
    }

    private String finestPeriod() {
        return "this store's resolution is " + (periods.resolution() == Resolution.DAY ? "day" : "hour")
                + " and it keeps no minutes";
    }

    /** Refuses a timeline that needs minutes which the store lacks. */
    private boolean needsMinutesInZone(Timeline timeline) {
        if (timeline.zone().getRules().equals(periods.zone().getRules())) {
            return false;
        }
        DateRange range = timeline.range().days() > MAX_CHECKED_DAYS ? withCounts(timeline.range()) : timeline.range();
        if (firstCutPeriod(timeline, range).isEmpty()) {
            return false;
        }
        requireMinutes(timeline);
        return true;
    }

    private DateRange withCounts(DateRange range) {
        // No two zones are over two dates apart.
        DateRange held = history.get();
        LocalDate first = held.from().minusDays(2);
        LocalDate last = held.to().plusDays(2);
        return new DateRange(
                first.isAfter(range.from()) ? first : range.from(), last.isBefore(range.to()) ? last : range.to());
    }

    /** The first midnight that the timeline cuts at, and that falls inside a stored period. */
    private Optional<ZonedDateTime> firstCutPeriod(Timeline timeline, DateRange range) {
        for (LocalDate date = range.from(); !date.isAfter(range.to().plusDays(1)); date = date.plusDays(1)) {
            ZonedDateTime midnight = date.atStartOfDay(timeline.zone());
            Instant time = midnight.toInstant();
            boolean cuts = date.equals(timeline.range().from())
                    || date.isAfter(timeline.range().to())
                    || timeline.key(time) != timeline.key(time.minusMillis(1));
            if (cuts && !periods.start(periods.at(time.toEpochMilli())).isEqual(midnight)) {
                return Optional.of(midnight);
            }
        }
        return Optional.empty();
    }

    private void requireMinutes(Timeline timeline) {
        MinuteWindow minutes = window.get();
        Instant from = minutes.isOn() ? minutes.completeFrom() : null;
        if (from != null && !from.isAfter(timeline.start())) {
            return;
        }
        throw new BadParameterException(
                "zone",
                "cannot be " + Layout.nameOf(timeline.zone())
                        + " for these dates: its midnights fall inside the "
                        + (periods.resolution() == Resolution.DAY ? "days" : "hours")
                        + " of " + Layout.nameOf(periods.zone()) + " that this store keeps, and "
                        + (from == null
                                ? "it has no minutes to divide them by (see --recent)"
                                : "its minutes reach back only to "
                                        + from.atZone(timeline.zone()).toOffsetDateTime()));
    }
}
