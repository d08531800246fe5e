package dev.tally.kafka.admin;

import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaSettings;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;

/** The topics and consumer groups that are a store's own, and their deletion. */
public final class StoreRemoval {
    private final KafkaSettings settings;
    private final Admin admin;
    private final List<String> topics;
    private final List<String> groups;

    /** Kafka lists only what this user may describe. */
    public StoreRemoval(KafkaSettings settings, Admin admin, Predicate<String> isArchiversGroup) {
        this.settings = settings;
        this.admin = admin;
        Set<String> listed = KafkaFailures.await(settings, admin.listTopics().names());
        topics = settings.ownTopics().stream()
                .filter(topic -> listed.contains(topic) && !settings.topics().contains(topic))
                .toList();
        groups = KafkaFailures.await(settings, admin.listGroups().all()).stream()
                .map(GroupListing::groupId)
                .filter(isArchiversGroup.or(settings.name()::equals))
                .sorted()
                .toList();
    }

    public List<String> topics() {
        return topics;
    }

    public List<String> groups() {
        return groups;
    }

    /** Throws while a worker or an archiver is running, or if this user may not see whether a worker is. */
    public void requireUnused() {
        for (String group : Stream.concat(Stream.of(settings.name()), groups.stream())
                .distinct()
                .toList()) {
            KafkaSettings ofGroup = new KafkaSettings(settings.brokers(), group, List.of(), settings.overrides());
            int members = new KafkaGroup(ofGroup, admin).members().count();
            if (members > 0) {
                throw new TallyException("the store is in use: stop the " + members
                        + (group.equals(settings.name()) ? " worker(s)" : " archiver(s)") + " in the group " + group
                        + ". One that was killed stays a member for some seconds");
            }
        }
    }

    public void delete() {
        for (String group : groups) {
            try {
                KafkaFailures.await(
                        settings, admin.deleteConsumerGroups(List.of(group)).all(), "Delete on the group " + group);
            } catch (UnavailableException e) {
                if (e.getCause() instanceof GroupNotEmptyException) {
                    throw new TallyException(
                            "something has just joined the group " + group + ": stop it, and drop the store again", e);
                } else if (!(e.getCause() instanceof GroupIdNotFoundException)) {
                    throw e;
                }
            }
        }
        for (String topic : topics) {
            var unused = KafkaFailures.awaitTopic(
                    settings,
                    admin.deleteTopics(List.of(topic)).all().thenApply(nothing -> topic),
                    "Delete on the topic " + topic);
        }
    }
}
