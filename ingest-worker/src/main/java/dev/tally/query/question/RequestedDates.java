package dev.tally.query.question;

import dev.tally.event.Periods;
import dev.tally.fault.Suggestion;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The dates of a question as asked, before the store's zone says what today is.
 *
 * @param zone whose days they are; null for the store's
 * @param comparison null unless the question names one
 */
public record RequestedDates(
        @Nullable LocalDate from,
        @Nullable LocalDate to,
        @Nullable LastSpan last,
        @Nullable ZoneId zone,
        @Nullable Comparison comparison) {
    public RequestedDates(@Nullable LocalDate from, @Nullable LocalDate to, @Nullable LastSpan last) {
        this(from, to, last, null, null);
    }

    public static RequestedDates parse(@Nullable String from, @Nullable String to, @Nullable String last) {
        if (last != null && (from != null || to != null)) {
            throw new BadParameterException("last", "cannot be combined with from or to");
        }
        LocalDate first = from == null ? null : date("from", from);
        LocalDate end = to == null ? null : date("to", to);
        if (first != null && end != null && first.isAfter(end)) {
            throw new BadParameterException("from", "must not be after the range's end, " + end);
        }
        return new RequestedDates(first, end, last == null ? null : LastSpan.parse(last));
    }

    private static LocalDate date(String parameter, String text) {
        LocalDate date;
        try {
            date = LocalDate.parse(text.strip());
        } catch (DateTimeParseException e) {
            throw new BadParameterException(parameter, "must be a date such as 2027-01-31");
        }
        if (date.isBefore(Periods.FIRST_DATE) || date.isAfter(Periods.LAST_DATE)) {
            throw new BadParameterException(parameter, "must lie in the years 1000 to 9999");
        }
        return date;
    }

    /** Takes the values of {@code zone} and {@code compare-to}. */
    public RequestedDates with(@Nullable String zoneId, @Nullable String compareTo) {
        return new RequestedDates(
                from,
                to,
                last,
                zoneId == null ? null : zone(zoneId.strip()),
                compareTo == null ? null : Comparison.parse(compareTo));
    }

    private static ZoneId zone(String id) {
        try {
            return ZoneId.of(id);
        } catch (DateTimeException e) {
            throw new BadParameterException(
                    "zone",
                    "must be a time zone, such as UTC or Europe/Berlin"
                            + Suggestion.clause(id, ZoneId.getAvailableZoneIds()));
        }
    }

    public ZoneId zoneOr(ZoneId ofStore) {
        return zone != null ? zone : ofStore;
    }

    /** The same question about these dates. */
    public RequestedDates between(LocalDate first, LocalDate end) {
        return new RequestedDates(first, end, null, zone, comparison);
    }

    /** Whether the question gives no range at all. */
    public boolean isEmpty() {
        return from == null && to == null && last == null;
    }

    public boolean isAll() {
        return last != null && last.unit() == LastSpan.Unit.ALL;
    }

    /** How many minutes the range has; 0 if it is made of whole days. */
    public int minutes() {
        return last == null ? 0 : last.minutes();
    }

    /** The step of a question that names none. */
    public Granularity usualStep() {
        if (minutes() == 0) {
            return Granularity.DAY;
        }
        return last != null && last.unit() == LastSpan.Unit.HOURS ? Granularity.HOUR : Granularity.MINUTE;
    }

    /** Closes an open end: at today, or so many days before the other. */
    public RequestedDates orLastDays(int days, LocalDate today) {
        if (last != null) {
            return this;
        }
        LocalDate end = to != null ? to : from != null && from.isAfter(today) ? from : today;
        return between(from != null ? from : end.minusDays(days - 1L), end);
    }

    /** A relative range ends today, and an end that was left out is open. */
    public DateRange range(ZonedDateTime now) {
        return last != null
                ? last.dates(now)
                : new DateRange(
                        from == null || from.isBefore(Periods.FIRST_DATE) ? Periods.FIRST_DATE : from,
                        to == null ? Periods.LAST_DATE : to);
    }

    /** The range to compare with. */
    DateRange previous(ZonedDateTime now) {
        DateRange range = range(now);
        DateRange previous = range.isOpen() ? range : before(range);
        if (range.isOpen() || previous.from().isBefore(Periods.FIRST_DATE)) {
            throw new BadParameterException(
                    comparison == null ? "compare" : "compare-to",
                    "needs a range with a period before it: give from and to, or last");
        }
        return previous;
    }

    /** As many days just before; as many months, if the dates name whole months; or as much of the month or year before. */
    private DateRange before(DateRange range) {
        LocalDate after = range.to().plusDays(1);
        boolean wholeMonths = last == null && range.from().getDayOfMonth() == 1 && after.getDayOfMonth() == 1;
        LastSpan.Unit unit = last == null ? null : last.unit();
        long months = comparison == Comparison.YEAR || unit == LastSpan.Unit.YEAR_TO_DATE
                ? 12
                : unit == LastSpan.Unit.MONTH_TO_DATE
                        ? 1
                        : wholeMonths ? ChronoUnit.MONTHS.between(range.from(), after) : 0;
        if (months == 0) {
            return new DateRange(
                    range.from().minusDays(range.days()), range.from().minusDays(1));
        }
        return new DateRange(
                range.from().minusMonths(months),
                wholeMonths
                        ? after.minusMonths(months).minusDays(1)
                        : range.to().minusMonths(months));
    }
}
