package dev.tally.store.format;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Key names. A shard's keys are its prefix followed by one of these names. */
public final class KeyNames {
    public static final String META = "meta";
    public static final String FRESH = "fresh";
    public static final String PARKED = "parked";
    public static final String ERASURES = "erasures";

    private static final String LIVE = "live:";
    private static final String BREAKDOWNS = "by-";
    private static final String PAGES = "-pages:";
    private static final String SEALED = "sealed:";
    private static final String LEADERS = "leaders:";
    private static final String MINUTES = "minutes:";
    private static final String VISIT_LOG = "visits:";
    private static final String PACKED_VISITORS = "visitors:";

    private static final int BLOCKS = 256;
    private static final int SLOTS_A_BLOCK = 64;

    private KeyNames() {}

    /**
     * Each shard's prefix. Its hash tag is the smallest unused number that falls in its block of Cluster slots. Blocks
     * go by the shard's reversed bits, so that any number of shards spreads evenly.
     */
    public static String[] prefixes(String store, int shards) {
        String[] prefixes = new String[shards];
        int[] nextShard = new int[BLOCKS];
        Arrays.setAll(nextShard, block -> Integer.reverse(block) >>> 24);
        for (int tag = 0, found = 0; found < shards; tag++) {
            int block = JedisClusterCRC16.getSlot(Integer.toString(tag)) / SLOTS_A_BLOCK;
            if (nextShard[block] < shards) {
                prefixes[nextShard[block]] = store + ":{" + tag + "}:";
                nextShard[block] += BLOCKS;
                found++;
            }
        }
        return prefixes;
    }

    public static String live(Periods periods, int period) {
        LocalDate date = periods.date(period);
        if (Periods.isMinute(period)) {
            int minute = period - periods.firstMinute(date);
            return LIVE + number(date) + "+" + minute / 60 + (minute % 60 < 10 ? ":0" : ":") + minute % 60;
        }
        return LIVE
                + number(date)
                + (periods.resolution() == Resolution.HOUR ? "+" + (period - periods.first(date)) : "");
    }

    /** The hash that is to breakdowns what this live or sealed one is to entities' own counts. */
    public static String ofBreakdowns(String name) {
        return BREAKDOWNS + name;
    }

    public static boolean isOfBreakdowns(String name) {
        return name.startsWith(BREAKDOWNS);
    }

    /** The hash that holds the pages of a packed one. */
    public static String pagesOf(String packedName) {
        return packedName.replace(":", PAGES);
    }

    public static boolean isPages(String name) {
        return name.contains(PAGES);
    }

    /** For breakdowns or pages, the live or packed hash of the same periods. Any other name stays as it is. */
    public static String baseName(String name) {
        return name.substring(isOfBreakdowns(name) ? BREAKDOWNS.length() : 0).replace(PAGES, ":");
    }

    public static String sealed(YearMonth month) {
        return SEALED + number(month);
    }

    /** The packed hour that holds a minute. */
    public static String minutes(Periods periods, int minute) {
        return MINUTES + number(periods.date(minute)) + "+" + periods.minuteOfDay(minute) / 60;
    }

    /** Where a restore builds a key before it takes its name. */
    public static String staged(String run, String name) {
        return "staged:" + run + ":" + name;
    }

    public static boolean isHash(String name) {
        return !isVisitLog(name) && !name.equals(PARKED);
    }

    public static boolean isLive(String name) {
        return name.startsWith(LIVE);
    }

    /** The date of a live hash or a packed hour, as {@link #number(LocalDate)} gives it. */
    public static int dayOf(String name) {
        int from = name.indexOf(':') + 1;
        return Integer.parseInt(name, from, from + 8, 10);
    }

    private static LocalDate dateOf(String name) {
        int date = dayOf(name);
        return LocalDate.of(date / 10_000, date / 100 % 100, date % 100);
    }

    /** Whether it is a packed hour, whose counts are also in their sealed month. */
    public static boolean isMinutes(String name) {
        return name.startsWith(MINUTES);
    }

    /** Whether it has a packed value for each entity, and a stamp. */
    public static boolean isPacked(String name) {
        return isSealed(name) || isMinutes(name);
    }

    /** The period of a live hash, or that of the first slot of a packed one. */
    public static int firstPeriodOf(Periods periods, String hash) {
        String name = baseName(hash);
        if (isMinutes(name)) {
            return periods.firstMinute(dateOf(name))
                    + 60 * Integer.parseInt(name, name.indexOf('+') + 1, name.length(), 10);
        }
        return isSealed(name) ? periods.first(monthOf(name).atDay(1)) : periodOf(periods, name);
    }

    /** Takes the name of a live or sealed hash. */
    public static String leadersOf(String name) {
        return LEADERS + name.substring(name.indexOf(':') + 1);
    }

    /** Whether it holds leaders, which can be made anew from the counts. */
    public static boolean isLeaders(String name) {
        return name.startsWith(LEADERS);
    }

    public static boolean isSealed(String name) {
        return name.startsWith(SEALED);
    }

    public static String visitLog(YearMonth month) {
        return VISIT_LOG + number(month);
    }

    public static String packedVisitors(YearMonth month) {
        return PACKED_VISITORS + number(month);
    }

    public static boolean isVisitLog(String name) {
        return name.startsWith(VISIT_LOG);
    }

    /** Whether it is the key of a month's visitors, in any format, or a name that says that some are lost. */
    public static boolean holdsVisitors(String name) {
        return name.startsWith("visit") || name.startsWith("uv");
    }

    /** It may be a minute. */
    public static int periodOf(Periods periods, String liveName) {
        int plus = liveName.indexOf('+');
        if (plus < 0) {
            return periods.first(dateOf(liveName));
        }
        int colon = liveName.indexOf(':', plus);
        int hour = Integer.parseInt(liveName, plus + 1, colon < 0 ? liveName.length() : colon, 10);
        return colon < 0
                ? periods.first(dateOf(liveName)) + hour
                : periods.firstMinute(dateOf(liveName))
                        + 60 * hour
                        + Integer.parseInt(liveName, colon + 1, liveName.length(), 10);
    }

    /** For any name that has a date. */
    public static YearMonth monthOf(String name) {
        int from = name.indexOf(':') + 1;
        return month(Integer.parseInt(name, from, from + 6, 10));
    }

    public static @Nullable YearMonth floor(long number) {
        return number == 0 ? null : month((int) number);
    }

    public static YearMonth month(int number) {
        return YearMonth.of(number / 100, number % 100);
    }

    public static int number(YearMonth month) {
        return month.getYear() * 100 + month.getMonthValue();
    }

    public static int number(LocalDate date) {
        return number(YearMonth.from(date)) * 100 + date.getDayOfMonth();
    }
}
