package dev.tally.kafka;

import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a worker says of itself with each commit, so that the rest of its group can check it without sharing its Redis.
 *
 * @param workerStarted also tells one worker from another
 * @param storeCreated the epoch where the store does not record it
 * @param fullFlushes how many of the worker's flushes have gone to every shard
 * @param inEveryShard every shard in the worker's Redis has been seen at this offset or past it
 */
public record CommitMetadata(
        Instant time,
        Instant workerStarted,
        Instant storeCreated,
        long fullFlushes,
        long inEveryShard,
        String mappingId,
        String topicsDigest) {
    private static final Pattern TEXT = Pattern.compile("tally" + " (\\d{1,18})".repeat(5) + " (\\w+) (\\w+)( .*)?");

    /** Empty for the commit of an earlier release, or of another tool. */
    static Optional<CommitMetadata> parse(String text) {
        Matcher fields = TEXT.matcher(text);
        if (!fields.matches()) {
            return Optional.empty();
        }
        return Optional.of(new CommitMetadata(
                Instant.ofEpochMilli(Long.parseLong(fields.group(1))),
                Instant.ofEpochMilli(Long.parseLong(fields.group(2))),
                Instant.ofEpochMilli(Long.parseLong(fields.group(3))),
                Long.parseLong(fields.group(4)),
                Long.parseLong(fields.group(5)),
                fields.group(6),
                fields.group(7)));
    }

    public String text() {
        return "tally " + time.toEpochMilli() + " " + workerStarted.toEpochMilli() + " " + storeCreated.toEpochMilli()
                + " " + fullFlushes + " " + inEveryShard + " " + mappingId + " " + topicsDigest;
    }
}
