package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** A store's consumer group, seen from outside. */
public final class KafkaGroup {
    private static final int SHORT_ID = 6;

    /** A worker is named by its static id, or else by its address and the end of its member id. */
    public record Members(int count, Map<Partition, String> owners) {
        public static final Members NONE = new Members(0, Map.of());
    }

    public record Commit(long offset, Optional<CommitMetadata> metadata) {}

    private final KafkaSettings settings;
    private final Admin admin;

    public KafkaGroup(KafkaSettings settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
    }

    public Map<Partition, Commit> commits() {
        Map<Partition, Commit> offsets = new HashMap<>();
        KafkaFailures.await(
                        settings,
                        admin.listConsumerGroupOffsets(settings.name()).partitionsToOffsetAndMetadata(),
                        acl())
                .forEach((partition, commit) -> {
                    if (commit != null) {
                        offsets.put(
                                KafkaLog.partitionOf(partition),
                                new Commit(commit.offset(), CommitMetadata.parse(commit.metadata())));
                    }
                });
        return offsets;
    }

    public Members members() {
        Collection<MemberDescription> members;
        try {
            members =
                    KafkaFailures.await(
                                    settings,
                                    admin.describeConsumerGroups(List.of(settings.name()))
                                            .all(),
                                    acl())
                            .values()
                            .stream()
                            .flatMap(group -> group.members().stream())
                            .toList();
        } catch (UnavailableException e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
                return Members.NONE;
            }
            throw e;
        }
        Map<Partition, String> owners = new HashMap<>();
        for (MemberDescription member : members) {
            member.assignment().topicPartitions().forEach(each -> owners.put(KafkaLog.partitionOf(each), name(member)));
        }
        return new Members(members.size(), owners);
    }

    private String acl() {
        return "Read on the group " + settings.name();
    }

    private static String name(MemberDescription member) {
        String id = member.consumerId();
        return member.groupInstanceId()
                .orElse(member.host().replaceFirst(".*/", "") + "/"
                        + id.substring(Math.max(0, id.length() - SHORT_ID)));
    }
}
