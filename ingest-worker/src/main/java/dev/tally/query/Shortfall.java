package dev.tally.query;

import dev.tally.store.Coverage;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A part of the range, both ends included, whose counts may be less than what happened. */
public record Shortfall(Reason reason, Instant from, Instant to, String message) {
    /** Counts older than this are no longer merely a flush away. */
    private static final Duration STALE = Duration.ofMinutes(1);

    public enum Reason {
        CATCHING_UP,
        BEHIND,
        BEFORE_START,
        GAP,
        EXPIRED,
        OVERFLOW,
        SWITCHED_OFF;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Empty if the answer is complete. */
    public static List<Shortfall> find(Coverage coverage, Timeline timeline, Instant now) {
        Instant start = timeline.start();
        Instant end = timeline.end();
        ZoneId zone = timeline.periods().zone();
        List<Shortfall> all = new ArrayList<>();
        Instant asOf = coverage.asOf();
        if (asOf == null) {
            all.add(new Shortfall(Reason.CATCHING_UP, start, end, "a first count or a recount has not caught up yet"));
        } else if (asOf.plus(STALE).isBefore(now)) {
            all.add(new Shortfall(
                    Reason.BEHIND, asOf, end, "no worker has caught up with Kafka since " + shown(asOf, zone)));
        }
        for (Coverage.Hole hole : coverage.holes()) {
            Instant from = hole.from();
            String until = shown(hole.to(), zone);
            String span = from == null ? "up to " + until : "from " + shown(from, zone) + " to " + until;
            all.add(new Shortfall(
                    hole.gap() ? Reason.GAP : Reason.BEFORE_START,
                    from == null ? start : from,
                    hole.to(),
                    hole.gap()
                            ? "events " + span + " may have been lost in a gap"
                            : "records " + span + " were not counted"));
        }
        if (coverage.floor() != null) {
            Instant kept = coverage.floor().atDay(1).atStartOfDay(zone).toInstant();
            all.add(new Shortfall(
                    Reason.EXPIRED, start, kept.minusMillis(1), "retention keeps nothing before " + coverage.floor()));
        }
        if (coverage.parked() > 0) {
            all.add(new Shortfall(
                    Reason.OVERFLOW, start, end, coverage.parked() + " increments were parked to avoid an overflow"));
        }
        all.replaceAll(shortfall -> shortfall.within(start, end));
        all.removeIf(shortfall -> shortfall.from.isAfter(shortfall.to));
        return all;
    }

    /** Those of the timeline's keys whose period a shortfall touches. */
    public static int[] keys(List<Shortfall> shortfalls, Timeline timeline, int[] keys) {
        boolean[] touched = new boolean[keys.length];
        for (Shortfall whole : shortfalls) {
            Shortfall part = whole.within(timeline.start(), timeline.end());
            if (!part.from.isAfter(part.to)) {
                int first = timeline.key(part.from);
                int last = timeline.key(part.to);
                for (int i = 0; i < keys.length; i++) {
                    touched[i] |= keys[i] >= first && keys[i] <= last;
                }
            }
        }
        return IntStream.range(0, keys.length)
                .filter(i -> touched[i])
                .map(i -> keys[i])
                .toArray();
    }

    Shortfall within(Instant start, Instant end) {
        return new Shortfall(reason, from.isBefore(start) ? start : from, to.isAfter(end) ? end : to, message);
    }

    static String shown(Instant time, ZoneId zone) {
        return time.truncatedTo(ChronoUnit.SECONDS)
                .atZone(zone)
                .toOffsetDateTime()
                .toString();
    }
}
