package dev.tally.decode.value;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;

/** Converts one zone's local times to epoch time. It caches the offset until the zone's next transition. */
public final class ZoneOffsetCache {
    private final ZoneId zone;
    private long from;
    private long until;
    private long offsetMillis;

    public ZoneOffsetCache(ZoneId zone) {
        this.zone = zone;
    }

    /** A time that occurs twice is the earlier; one that is skipped moves forward by the gap. */
    public long toEpochMillis(long localMillis) {
        if (localMillis >= from && localMillis < until) {
            return localMillis - offsetMillis;
        }
        ZonedDateTime placed = LocalDateTime.ofInstant(Instant.ofEpochMilli(localMillis), ZoneOffset.UTC)
                .atZone(zone);
        Instant instant = placed.toInstant();
        ZoneOffsetTransition last = zone.getRules().previousTransition(instant.plusMillis(1));
        ZoneOffsetTransition next = zone.getRules().nextTransition(instant);
        from = last == null
                ? Long.MIN_VALUE
                : Math.max(millis(last.getDateTimeBefore()), millis(last.getDateTimeAfter()));
        until = next == null ? Long.MAX_VALUE : millis(next.getDateTimeBefore());
        offsetMillis = 1_000L * placed.getOffset().getTotalSeconds();
        return instant.toEpochMilli();
    }

    private static long millis(LocalDateTime local) {
        return local.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
}
