package dev.tally.metrics;

import java.util.Locale;

/** Formats counts, times and sizes for messages. */
public final class HumanUnits {
    private static final int MINUTE = 60;
    private static final int HOUR = 60 * MINUTE;
    private static final int DAY = 24 * HOUR;

    private HumanUnits() {}

    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    static String time(double seconds) {
        if (seconds < 2 * MINUTE) {
            return count(Math.round(seconds), "second");
        }
        if (seconds < 2 * HOUR) {
            return count(Math.round(seconds / MINUTE), "minute");
        }
        return seconds < 2 * DAY ? count(Math.round(seconds / HOUR), "hour") : count(Math.round(seconds / DAY), "day");
    }

    static String percent(double share) {
        return Math.round(100 * share) + " %";
    }

    public static String bytes(long bytes) {
        return String.format(Locale.ROOT, "%,.0f MiB", bytes / 1048576.0);
    }
}
