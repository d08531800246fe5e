package dev.tally.recount;

import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.mapping.RecordLimits;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.Optional;

/** Relates days to records. An event may be of any time before its record's timestamp, but only a little after it. */
final class LogReach {
    private static final Duration MAX_CLOCK_SKEW = Duration.ofHours(RecordLimits.HOURS_AHEAD);

    private LogReach() {}

    /** No record with an earlier timestamp has an event of this day or a later one. */
    static Instant firstTimestampFor(LocalDate day, ZoneId zone) {
        return day.atStartOfDay(zone).toInstant().minus(MAX_CLOCK_SKEW);
    }

    /** The first day that no lost record can have counted on. Empty if none is lost. */
    static Optional<LocalDate> firstWholeDay(StoreSnapshot snapshot, TopicLog log, ZoneId zone) {
        return snapshot.partitions().stream()
                .map(snapshot::offsets)
                .filter(offsets -> !offsets.reachesBackToOrigin())
                .map(offsets -> log.timeAt(offsets.partition(), offsets.extent().start()))
                .max(Comparator.naturalOrder())
                .map(time ->
                        LocalDate.ofInstant(time.plus(MAX_CLOCK_SKEW), zone).plusDays(1));
    }
}
