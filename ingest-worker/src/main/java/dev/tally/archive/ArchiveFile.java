package dev.tally.archive;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a file's name says, so that a listing alone tells what the archive covers.
 *
 * @param date that of its first record's timestamp, in UTC; no record in it has a later one
 * @param end it holds every committed record from {@code start} to just before this offset
 * @param epoch the leader's at the offset just before the end, or -1 if unknown
 */
public record ArchiveFile(
        Partition partition, String topicId, LocalDate date, long start, long end, long records, int epoch) {

    static final String TOPICS = "topics/";

    private static final Pattern NAME = Pattern.compile(
            TOPICS
                    + "([^/]+)/(\\d{4}-\\d\\d-\\d\\d)/p(\\d{1,9})\\.(\\d{19})-(\\d{19})\\.n(\\d{1,18})\\.e(-1|\\d{1,9})\\.([\\w-]+)\\.avro");
    private static final long LATEST_MILLIS =
            Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();

    static Optional<ArchiveFile> parse(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new ArchiveFile(
                new Partition(parts.group(1), Integer.parseInt(parts.group(3))),
                parts.group(8),
                LocalDate.parse(parts.group(2)),
                Long.parseLong(parts.group(4)),
                Long.parseLong(parts.group(5)),
                Long.parseLong(parts.group(6)),
                Integer.parseInt(parts.group(7))));
    }

    /** A producer can give a record any timestamp, or none. */
    public static LocalDate dateOf(long timestamp) {
        return LocalDate.ofInstant(
                Instant.ofEpochMilli(Math.max(0, Math.min(timestamp, LATEST_MILLIS))), ZoneOffset.UTC);
    }

    /** Its end, or the earlier offset from which Kafka has since replaced its records with others. */
    public long validEnd(TopicLog kafka, TopicLog.OffsetRange extent) {
        long valid = Math.min(end, extent.end());
        boolean checkable =
                topicId.equals(extent.topicId()) && epoch >= 0 && epoch != extent.epoch() && end >= extent.start();
        return checkable
                ? Math.min(valid, kafka.divergence(partition, end, epoch).orElse(valid))
                : valid;
    }

    public String name() {
        return String.format(
                Locale.ROOT,
                "%s%s/%s/p%d.%019d-%019d.n%d.e%d.%s.avro",
                TOPICS,
                partition.topic(),
                date,
                partition.number(),
                start,
                end,
                records,
                epoch,
                topicId);
    }
}
