package dev.tally.mapping;

import dev.tally.fault.SettingException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;

/** How times are spelled: {@code auto}, the unit of an epoch number, or a pattern. */
public record TimeFormat(String text) {
    private static final Map<String, Long> UNITS_PER_SECOND =
            Map.of("auto", 0L, "seconds", 1L, "millis", 1_000L, "micros", 1_000_000L, "nanos", 1_000_000_000L);

    public static final TimeFormat AUTO = new TimeFormat("auto");

    public static TimeFormat parse(String text) {
        TimeFormat format = new TimeFormat(text);
        if (format.isPattern() && !format.roundTripsADate()) {
            throw new SettingException(
                    "must be auto, days, seconds, millis, micros, nanos or a pattern that gives a whole"
                            + " date, such as dd/MM/yyyy HH:mm; case matters, and hh needs an a for AM or PM");
        }
        return format;
    }

    public boolean isPattern() {
        return !UNITS_PER_SECOND.containsKey(text) && !isDays();
    }

    /** Whether a number is a date, as days since 1970. */
    public boolean isDays() {
        return text.equals("days");
    }

    /** 0 if the unit is not stated. */
    public long unitsPerSecond() {
        return UNITS_PER_SECOND.getOrDefault(text, 0L);
    }

    /** Strict, so that 30 February is refused; and independent of the JVM's locale. */
    public DateTimeFormatter pattern() {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(text)
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    private boolean roundTripsADate() {
        ZonedDateTime sample = ZonedDateTime.of(2021, 11, 23, 17, 45, 56, 0, ZoneOffset.UTC);
        try {
            DateTimeFormatter pattern = pattern();
            var parsed = pattern.parse(pattern.format(sample));
            // hh without AM or PM would put every time at midnight.
            boolean lostHour =
                    parsed.isSupported(ChronoField.HOUR_OF_AMPM) && !parsed.isSupported(ChronoField.HOUR_OF_DAY);
            return !lostHour && LocalDate.from(parsed).equals(sample.toLocalDate());
        } catch (IllegalArgumentException | DateTimeException e) {
            return false;
        }
    }
}
