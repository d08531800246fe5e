package dev.tally.decode;

import dev.tally.event.Periods;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.Limits;
import dev.tally.mapping.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes a cell as a time, in epoch milliseconds. */
final class TimeReader {
    private static final long DAY_MILLIS = 86_400_000;
    // A day's margin keeps the date in range in every zone.
    private static final long EARLIEST = (Periods.FIRST_DATE.toEpochDay() + 1) * DAY_MILLIS;
    private static final long LATEST = Periods.LAST_DATE.toEpochDay() * DAY_MILLIS;
    private static final long MOST_AHEAD_MILLIS = Limits.HOURS_AHEAD * 3_600_000L;
    /** Smaller numbers are more likely a date such as 20270104, a spreadsheet's day or a duration than 1970 to 1973. */
    private static final long LEAST_EPOCH = 100_000_000;
    /** As seconds this is the year 5138, and as milliseconds 1973. */
    private static final long LEAST_EPOCH_MILLIS = 100_000_000_000L;

    private static final Pattern EPOCH_TEXT = Pattern.compile("-?\\d{1,19}(\\.\\d{1,12})?");
    private static final int SAFE_DIGITS = 18;

    private final String path;
    private final TimeFormat format;
    private final long statedUnit;
    private final @Nullable DateTimeFormatter pattern;
    private final ZoneId zone;
    private final LocalClock clock;
    private final IsoTime iso;

    TimeReader(TimeFormat format, ZoneId zone, String path) {
        this.path = path;
        this.format = format;
        this.zone = zone;
        statedUnit = format.unitsPerSecond();
        pattern = format.isPattern() ? format.pattern() : null;
        clock = new LocalClock(zone);
        iso = new IsoTime(clock);
    }

    long read(Cells cells, int cell, long recordTimestamp) throws Rejection {
        long millis = cells.type(cell) == Cells.INSTANT ? cells.value(cell) : convert(cells, cell);
        boolean ahead = recordTimestamp >= 0 && millis - MOST_AHEAD_MILLIS > recordTimestamp;
        if (millis == 0 || millis < EARLIEST || millis >= LATEST || ahead) {
            throw implausible(cells, cell, millis, recordTimestamp);
        }
        return millis;
    }

    private Rejection implausible(Cells cells, int cell, long millis, long recordTimestamp) {
        if (millis == 0) {
            return bad(cells, cell, "is time 0, the mark of a clock that was never set");
        }
        if (millis < EARLIEST || millis >= LATEST) {
            return bad(cells, cell, "lies outside the years 1000 to 9999");
        }
        return bad(
                cells,
                cell,
                "is over " + Limits.HOURS_AHEAD + " hours after the record's own timestamp, "
                        + Instant.ofEpochMilli(recordTimestamp));
    }

    private long convert(Cells cells, int cell) throws Rejection {
        long value = cells.value(cell);
        return switch (cells.type(cell)) {
            case Cells.LOCAL_TIME -> value < EARLIEST || value > LATEST ? value : clock.toEpochMillis(value);
            case Cells.WHOLE ->
                pattern == null
                        ? fromEpoch(value, 0, cells, cell)
                        : fromPattern(pattern, Long.toString(value), cells, cell);
            case Cells.FRACTION -> {
                double whole = Math.floor(cells.fraction(cell));
                yield fromEpoch((long) whole, cells.fraction(cell) - whole, cells, cell);
            }
            case Cells.TEXT ->
                pattern == null
                        ? fromText(cells, cell)
                        : fromPattern(pattern, cells.string(cell).strip(), cells, cell);
            default -> throw bad(cells, cell, "is not a time");
        };
    }

    private long fromText(Cells cells, int cell) throws Rejection {
        int start = Cells.start(cells.value(cell));
        int length = Cells.length(cells.value(cell));
        long millis = iso.parse(cells.text(), start, start + length);
        if (millis != IsoTime.INVALID) {
            return millis;
        }
        long number = length <= SAFE_DIGITS ? CellChecks.digits(cells.text(), start, start + length) : -1;
        if (number >= 0) {
            return fromEpoch(number, 0, cells, cell);
        }
        String text = cells.string(cell).strip();
        if (EPOCH_TEXT.matcher(text).matches()) {
            var exact = new BigDecimal(text);
            var whole = exact.setScale(0, RoundingMode.FLOOR);
            if (whole.toBigInteger().bitLength() < Long.SIZE) {
                return fromEpoch(whole.longValue(), exact.subtract(whole).doubleValue(), cells, cell);
            }
        }
        throw bad(
                cells,
                cell,
                "is neither an ISO 8601 time nor an epoch number; the mapping's time-format takes a pattern");
    }

    private long fromEpoch(long whole, double fraction, Cells cells, int cell) throws Rejection {
        long size = Math.abs(Math.max(whole, -Long.MAX_VALUE));
        if (size == Long.MAX_VALUE) {
            // Either end of the range stands for "no time", as in pandas, or for an overflow.
            return LATEST;
        }
        long perSecond = statedUnit;
        if (perSecond == 0) {
            if (size < LEAST_EPOCH && size != 0) {
                throw bad(cells, cell, "is too small to be an epoch time; set the mapping's time-format");
            }
            perSecond = size < LEAST_EPOCH_MILLIS
                    ? 1
                    : size < 1_000 * LEAST_EPOCH_MILLIS
                            ? 1_000
                            : size < 1_000_000 * LEAST_EPOCH_MILLIS ? 1_000_000 : 1_000_000_000;
        }
        if (perSecond == 1) {
            return size > LATEST ? LATEST : 1_000 * whole + (long) (1_000 * fraction);
        }
        return perSecond == 1_000 ? whole : Math.floorDiv(whole, perSecond / 1_000);
    }

    private long fromPattern(DateTimeFormatter pattern, String text, Cells cells, int cell) throws Rejection {
        try {
            TemporalAccessor parsed = pattern.parse(text);
            LocalTime time = Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
            ZoneId stated = parsed.query(TemporalQueries.offset());
            stated = stated != null ? stated : parsed.query(TemporalQueries.zoneId());
            return LocalDate.from(parsed)
                    .atTime(time)
                    .atZone(stated != null ? stated : zone)
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw bad(cells, cell, "does not fit the mapping's time-format, " + format.text());
        }
    }

    private Rejection bad(Cells cells, int cell, String fault) {
        return new Rejection(Reason.BAD_TIME, "the time at " + path + ", " + cells.show(cell) + ", " + fault);
    }
}
