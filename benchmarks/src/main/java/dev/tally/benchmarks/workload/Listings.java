package dev.tally.benchmarks.workload;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The reference site: a million listings whose popularity follows Zipf's law, and five events. */
public final class Listings {
    public static final int COUNT = 1_000_000;
    public static final List<String> EVENTS = List.of("impression", "view", "save", "phone", "message");
    public static final List<Integer> EVENT_PERCENTS = List.of(70, 20, 5, 3, 2);

    /** Shares no factor with the count, so that every rank gets its own number. */
    private static final long SCATTER = 738_197;

    /** How a listing's number is spelled as an id. */
    public enum Ids {
        NUMERIC,
        TEXT,
        UUIDS;

        public String of(int number) {
            return switch (this) {
                case NUMERIC -> Integer.toString(COUNT + number);
                case TEXT -> "listing-" + Integer.toString(60_466_176 + 1_009 * number, Character.MAX_RADIX);
                case UUIDS -> uuid(number);
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private Listings() {}

    /** The number, from 0, of the listing at this rank of popularity, from 1. */
    public static int number(int rank) {
        return (int) (rank * SCATTER % COUNT);
    }

    public static String event(int percentile) {
        int index = 0;
        for (int below = EVENT_PERCENTS.get(0); percentile >= below; below += EVENT_PERCENTS.get(index)) {
            index++;
        }
        return EVENTS.get(index);
    }

    static String uuid(long seed) {
        long high = Hashing.komihash5_0().hashLongToLong(seed);
        return new UUID(high, Hashing.komihash5_0().hashLongToLong(high)).toString();
    }
}
