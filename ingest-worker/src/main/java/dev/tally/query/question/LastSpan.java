package dev.tally.query.question;

import dev.tally.event.Periods;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code last}: a range that ends now. */
public record LastSpan(Unit unit, int amount) {
    public enum Unit {
        MINUTES,
        HOURS,
        DAYS,
        WEEKS,
        MONTHS,
        YEARS,
        MONTH_TO_DATE,
        YEAR_TO_DATE,
        ALL
    }

    private static final Pattern COUNTED =
            Pattern.compile("([1-9]\\d{0,4}) ?(?:(mins?|minutes?)|h|hours?|d|days?|w|weeks?|m|months?|y|years?)");

    static LastSpan parse(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        return switch (text) {
            case "all" -> new LastSpan(Unit.ALL, 0);
            case "mtd", "month-to-date" -> new LastSpan(Unit.MONTH_TO_DATE, 0);
            case "ytd", "year-to-date" -> new LastSpan(Unit.YEAR_TO_DATE, 0);
            default -> counted(text);
        };
    }

    private static LastSpan counted(String text) {
        Matcher parts = COUNTED.matcher(text);
        if (!parts.matches()) {
            throw new BadParameterException(
                    "last",
                    "must be a span such as 30min, 24h, 30d, 4w, 6m or 1y; mtd or ytd, for the month or year to date; or all");
        }
        Unit unit = switch (text.substring(parts.end(1)).strip().charAt(0)) {
            case 'h' -> Unit.HOURS;
            case 'd' -> Unit.DAYS;
            case 'w' -> Unit.WEEKS;
            case 'y' -> Unit.YEARS;
            default -> parts.group(2) != null ? Unit.MINUTES : Unit.MONTHS;
        };
        return new LastSpan(unit, Integer.parseInt(parts.group(1)));
    }

    /** 0 if it is made of whole days. */
    int minutes() {
        return unit == Unit.MINUTES ? amount : unit == Unit.HOURS ? 60 * amount : 0;
    }

    /** The present minute or day is the last of those counted. */
    DateRange dates(ZonedDateTime now) {
        LocalDate today = now.toLocalDate();
        LocalDate first = switch (unit) {
            case MINUTES, HOURS -> now.minusMinutes(minutes() - 1L).toLocalDate();
            case DAYS -> today.minusDays(amount - 1L);
            case WEEKS -> today.minusWeeks(amount).plusDays(1);
            case MONTHS -> today.minusMonths(amount).plusDays(1);
            case YEARS -> today.minusYears(amount).plusDays(1);
            case MONTH_TO_DATE -> today.withDayOfMonth(1);
            case YEAR_TO_DATE -> today.withDayOfYear(1);
            case ALL -> Periods.FIRST_DATE;
        };
        return new DateRange(
                first.isBefore(Periods.FIRST_DATE) ? Periods.FIRST_DATE : first,
                unit == Unit.ALL ? Periods.LAST_DATE : today);
    }
}
