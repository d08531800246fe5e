package dev.tally.archive;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * The offsets of the file that is about to be written, committed to the group first. Kafka refuses that commit from a
 * member that has lost the partition, and the next owner makes the same file, so no two files share an offset.
 */
record PendingFile(String topicId, long start, long end) {
    private static final Pattern METADATA = Pattern.compile("(\\S+) (\\d{1,18})");

    static Optional<PendingFile> in(OffsetAndMetadata commit) {
        Matcher metadata = METADATA.matcher(commit.metadata());
        return metadata.matches()
                ? Optional.of(new PendingFile(metadata.group(1), commit.offset(), Long.parseLong(metadata.group(2))))
                : Optional.empty();
    }

    OffsetAndMetadata asCommit() {
        return new OffsetAndMetadata(start, topicId + " " + end);
    }
}
