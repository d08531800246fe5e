package dev.tally.config;

import dev.tally.fault.SettingException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers, sizes and times as people type them, for settings and for a command's own options. */
public final class Amounts {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,6}) ?([kmg])i?b?");
    private static final Pattern TIME = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,3})?) ?([a-z]+)");
    private static final Map<String, Integer> UNIT_MILLIS =
            Map.of("ms", 1, "s", 1_000, "m", 60_000, "min", 60_000, "h", 3_600_000, "d", 86_400_000);

    private Amounts() {}

    /** Such as 64MB, with 1,024 to each step. Empty for any other text. */
    public static Optional<Long> bytes(String text) {
        return match(SIZE, text)
                .map(size -> Long.parseLong(size.group(1)) << (10 * (1 + "kmg".indexOf(size.group(2)))));
    }

    /** Such as 100ms or 1.5h. Empty for any other text. */
    public static Optional<Duration> time(String text) {
        return match(TIME, text)
                .flatMap(time -> Optional.ofNullable(UNIT_MILLIS.get(time.group(2)))
                        .map(unit -> Duration.ofMillis(Math.round(Double.parseDouble(time.group(1)) * unit))));
    }

    static int number(String text, int min, int max) {
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < min || Integer.parseInt(text) > max) {
            throw new SettingException("must be a number from " + min + " to " + max);
        }
        return Integer.parseInt(text);
    }

    private static Optional<Matcher> match(Pattern pattern, String text) {
        return Optional.of(pattern.matcher(text.strip().toLowerCase(Locale.ROOT)))
                .filter(Matcher::matches);
    }
}
