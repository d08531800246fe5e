package dev.tally.archive;

import dev.tally.event.Partition;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;

/** How far a store's archivers have come, by their groups' commits, for a command that is given no place. */
public final class ArchivedOffsets {
    private ArchivedOffsets() {}

    /** The furthest for each partition. Kafka lists only the groups that this user may describe. */
    public static Map<Partition, Long> of(KafkaSettings kafka, Admin admin) {
        return KafkaFailures.await(kafka, admin.listGroups().valid()).stream()
                .map(GroupListing::groupId)
                .filter(group -> isArchiversGroup(kafka, group))
                .map(group -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .flatMap(commits -> KafkaFailures.await(kafka, commits).entrySet().stream())
                .filter(commit -> commit.getValue() != null)
                .collect(Collectors.toMap(
                        commit -> new Partition(
                                commit.getKey().topic(), commit.getKey().partition()),
                        commit -> commit.getValue().offset(),
                        Math::max));
    }

    /** Whether it is one of this store's, and not of another whose name begins alike. */
    public static boolean isArchiversGroup(KafkaSettings kafka, String group) {
        return group.matches(Pattern.quote(groupPrefix(kafka)) + "[0-9a-f]{8}");
    }

    static String groupPrefix(KafkaSettings kafka) {
        return kafka.name() + ".archive.";
    }
}
