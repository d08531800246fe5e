package dev.tally.query.question;

import dev.tally.event.Periods;
import java.time.LocalDate;
import java.time.Period;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The dates of a question as asked, before the store's zone says what today is. */
public record RequestedDates(
        @Nullable LocalDate from,
        @Nullable LocalDate to,
        @Nullable Period last) {
    private static final Pattern LAST = Pattern.compile("(?i)([1-9]\\d{0,4}) ?(d|days?|w|weeks?|m|months?|y|years?)");

    public static RequestedDates parse(@Nullable String from, @Nullable String to, @Nullable String last) {
        if (last != null && (from != null || to != null)) {
            throw new BadParameterException("last", "cannot be combined with from or to");
        }
        LocalDate first = from == null ? null : date("from", from);
        LocalDate end = to == null ? null : date("to", to);
        if (first != null && end != null && first.isAfter(end)) {
            throw new BadParameterException("from", "must not be after the range's end, " + end);
        }
        return new RequestedDates(first, end, last == null ? null : period(last));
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

    private static Period period(String text) {
        Matcher last = LAST.matcher(text.strip());
        if (!last.matches()) {
            throw new BadParameterException("last", "must be days, weeks, months or years, such as 30d, 4w, 6m or 1y");
        }
        return Period.parse("P" + last.group(1) + last.group(2).charAt(0));
    }

    /** Closes an open end: at today, or so many days before the other. */
    public RequestedDates orLastDays(int days, LocalDate today) {
        if (last != null) {
            return this;
        }
        LocalDate end = to != null ? to : from != null && from.isAfter(today) ? from : today;
        return new RequestedDates(from != null ? from : end.minusDays(days - 1L), end, null);
    }

    /** A relative range ends today, and an end that was left out is open. */
    public DateRange range(LocalDate today) {
        LocalDate first = last != null ? today.minus(last).plusDays(1) : from;
        LocalDate end = last != null ? today : to;
        return new DateRange(
                first == null || first.isBefore(Periods.FIRST_DATE) ? Periods.FIRST_DATE : first,
                end == null ? Periods.LAST_DATE : end);
    }

    /** As many days just before the range; or as many months, if its dates name whole months. */
    public DateRange previous(LocalDate today) {
        DateRange range = range(today);
        LocalDate after = range.to().plusDays(1);
        boolean months = last == null && range.from().getDayOfMonth() == 1 && after.getDayOfMonth() == 1;
        LocalDate first = months
                ? range.from().minusMonths(ChronoUnit.MONTHS.between(range.from(), after))
                : range.from().minusDays(range.days());
        if (range.isOpen() || first.isBefore(Periods.FIRST_DATE)) {
            throw new BadParameterException(
                    "compare", "needs a range with a period before it: give from and to, or last");
        }
        return new DateRange(first, range.from().minusDays(1));
    }
}
