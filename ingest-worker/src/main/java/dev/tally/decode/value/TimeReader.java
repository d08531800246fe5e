package dev.tally.decode.value;

import dev.tally.decode.field.Cells;
import dev.tally.event.Periods;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import dev.tally.mapping.TimeFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes a cell as a time, in epoch milliseconds. */
public final class TimeReader {
    private static final long DAY_MILLIS = 86_400_000;
    // A day's margin keeps the date in range in every zone.
    private static final long EARLIEST = (Periods.FIRST_DATE.toEpochDay() + 1) * DAY_MILLIS;
    private static final long LATEST = Periods.LAST_DATE.toEpochDay() * DAY_MILLIS;
    private static final long MAX_AHEAD_MILLIS = RecordLimits.HOURS_AHEAD * 3_600_000L;
    /** Smaller numbers are more likely a date such as 20270104, a spreadsheet's day or a duration than 1970 to 1973. */
    private static final long MIN_EPOCH = 100_000_000;
    /** As seconds this is the year 5138, and as milliseconds 1973. */
    private static final long MIN_EPOCH_MILLIS = 100_000_000_000L;

    private static final long NOT_PACKED = Long.MIN_VALUE;

    private static final Pattern EPOCH_TEXT = Pattern.compile("-?\\d{1,19}(\\.\\d{1,12})?");
    private static final int SAFE_DIGITS = 18;

    private final String path;
    private final TimeFormat format;
    private final long statedUnit;
    private final boolean days;
    private final @Nullable DateTimeFormatter pattern;
    private final ZoneId zone;
    private final ZoneOffsetCache offsets;
    private final IsoTime iso;
    /** Null if the mapping's version reads only ISO 8601 and epoch numbers. */
    private final @Nullable WrittenTimes written;

    private final int firstYear;
    private final long earliest;

    public TimeReader(TimeFormat format, ZoneId zone, String path, MappingVersion version) {
        this.path = path;
        this.format = format;
        this.zone = zone;
        statedUnit = format.unitsPerSecond();
        days = format.isDays();
        pattern = format.isPattern() ? format.pattern() : null;
        offsets = new ZoneOffsetCache(zone);
        iso = new IsoTime(offsets);
        written = version.readsCommonSpellings() ? new WrittenTimes() : null;
        firstYear = version.limitsCountsAndYears() ? RecordLimits.FIRST_YEAR : Periods.FIRST_DATE.getYear();
        earliest = Math.max(
                EARLIEST,
                LocalDate.of(firstYear, 1, 1).atStartOfDay(zone).toInstant().toEpochMilli());
    }

    public long read(Cells cells, int cell, long recordTimestamp) throws Rejection {
        long millis = cells.type(cell) == Cells.INSTANT ? cells.value(cell) : convert(cells, cell);
        boolean ahead = recordTimestamp >= 0 && millis - MAX_AHEAD_MILLIS > recordTimestamp;
        if (millis == 0 || millis < earliest || millis >= LATEST || ahead) {
            throw implausible(cells, cell, millis, recordTimestamp);
        }
        return millis;
    }

    private Rejection implausible(Cells cells, int cell, long millis, long recordTimestamp) {
        if (millis == 0) {
            return bad(cells, cell, "is time 0, the mark of a clock that was never set");
        }
        if (millis < earliest || millis >= LATEST) {
            return bad(cells, cell, "lies outside the years " + firstYear + " to 9999");
        }
        return bad(
                cells,
                cell,
                "is over " + RecordLimits.HOURS_AHEAD + " hours after the record's own timestamp, "
                        + Instant.ofEpochMilli(recordTimestamp));
    }

    private long convert(Cells cells, int cell) throws Rejection {
        long value = cells.value(cell);
        return switch (cells.type(cell)) {
            case Cells.LOCAL_TIME -> value < EARLIEST || value > LATEST ? value : offsets.toEpochMillis(value);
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
        if (number > 0 && written != null && statedUnit == 0 && cells.text()[start] == '0') {
            throw unclearDigits(cells, cell);
        }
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
        List<TemporalAccessor> readings = written == null ? List.of() : written.readings(text);
        if (readings.isEmpty()) {
            throw bad(cells, cell, "is in no known form of a time; the mapping's time-format takes a pattern");
        }
        if (!LocalDate.from(readings.get(0)).equals(LocalDate.from(readings.get(readings.size() - 1)))) {
            throw bad(
                    cells,
                    cell,
                    "may have the day or the month first; set the mapping's time-format to a pattern, such as dd/MM/yyyy or MM/dd/yyyy");
        }
        try {
            return toEpochMillis(readings.get(0));
        } catch (DateTimeException | ArithmeticException e) {
            throw bad(cells, cell, "has an impossible offset or year");
        }
    }

    /** Reads yyyyMMdd[HHmm[ss[SSS]]] of the years 1900 to 2099. As epoch numbers these are before 1977 or after 2571. */
    private long fromPacked(long digits) {
        long full = digits < 100_000_000L
                ? digits * 1_000_000_000
                : digits < 1_000_000_000_000L
                        ? digits * 100_000
                        : digits < 100_000_000_000_000L ? digits * 1_000 : digits;
        if (digits <= 0 || full < 19_000_000_000_000_000L || full >= 21_000_000_000_000_000L) {
            return NOT_PACKED;
        }
        int date = (int) (full / 1_000_000_000);
        int time = (int) (full / 1_000 % 1_000_000);
        try {
            LocalDateTime local = LocalDateTime.of(
                    date / 10_000, date / 100 % 100, date % 100, time / 10_000, time / 100 % 100, time % 100);
            return offsets.toEpochMillis(1_000 * local.toEpochSecond(ZoneOffset.UTC) + full % 1_000);
        } catch (DateTimeException e) {
            return NOT_PACKED;
        }
    }

    /**
     * Whether it has 12, 15 or 18 digits. As an epoch number that is before September 2001, and so more likely a date
     * packed in another order, or the ticks of another epoch.
     */
    private static boolean isUnlikelyEpoch(long number) {
        long millis = number;
        while (millis >= 1_000 * MIN_EPOCH_MILLIS) {
            millis /= 1_000;
        }
        return millis >= MIN_EPOCH_MILLIS && millis < 10 * MIN_EPOCH_MILLIS;
    }

    private Rejection unclearDigits(Cells cells, int cell) {
        return bad(
                cells,
                cell,
                "may be an epoch number or a packed date; set the mapping's time-format to its unit, such as millis, or to a pattern");
    }

    private long fromEpoch(long whole, double fraction, Cells cells, int cell) throws Rejection {
        long size = Math.abs(Math.max(whole, -Long.MAX_VALUE));
        if (size == Long.MAX_VALUE) {
            // Either end of the range stands for "no time", as in pandas, or for an overflow.
            return LATEST;
        }
        if (days) {
            // Day 0 is what a database's zero date becomes.
            return whole == 0 ? 0 : size >= LATEST / DAY_MILLIS ? LATEST : offsets.toEpochMillis(whole * DAY_MILLIS);
        }
        long perSecond = statedUnit;
        if (perSecond == 0) {
            if (written != null) {
                long packed = fromPacked(whole);
                if (packed != NOT_PACKED) {
                    return packed;
                }
                if (isUnlikelyEpoch(whole)) {
                    throw unclearDigits(cells, cell);
                }
            }
            if (size < MIN_EPOCH && size != 0) {
                throw bad(
                        cells,
                        cell,
                        "is too small to be an epoch time; set the mapping's time-format, to days if it counts those since 1970");
            }
            perSecond = size < MIN_EPOCH_MILLIS
                    ? 1
                    : size < 1_000 * MIN_EPOCH_MILLIS
                            ? 1_000
                            : size < 1_000_000 * MIN_EPOCH_MILLIS ? 1_000_000 : 1_000_000_000;
        }
        if (perSecond == 1) {
            return size > LATEST ? LATEST : 1_000 * whole + (long) (1_000 * fraction);
        }
        return perSecond == 1_000 ? whole : Math.floorDiv(whole, perSecond / 1_000);
    }

    private long fromPattern(DateTimeFormatter pattern, String text, Cells cells, int cell) throws Rejection {
        try {
            return toEpochMillis(pattern.parse(text));
        } catch (DateTimeException | ArithmeticException e) {
            throw bad(cells, cell, "does not fit the mapping's time-format, " + format.text());
        }
    }

    private long toEpochMillis(TemporalAccessor parsed) {
        LocalTime time = Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        ZoneId stated = parsed.query(TemporalQueries.offset());
        stated = stated != null ? stated : parsed.query(TemporalQueries.zoneId());
        return LocalDate.from(parsed)
                .atTime(time)
                .atZone(stated != null ? stated : zone)
                .toInstant()
                .toEpochMilli();
    }

    private Rejection bad(Cells cells, int cell, String fault) {
        return new Rejection(Reason.BAD_TIME, "the time at " + path + ", " + cells.show(cell) + ", " + fault);
    }
}
