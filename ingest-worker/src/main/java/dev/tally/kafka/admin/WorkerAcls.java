package dev.tally.kafka.admin;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;

/** Asks Kafka which of a worker's ACLs this user lacks. It changes nothing. */
public record WorkerAcls(KafkaSettings settings, Admin admin) {
    /** An ACL, in the words of {@code kafka-acls.sh}. */
    public record Acl(String operation, String resource, String name) {
        @Override
        public String toString() {
            return "--operation " + operation + " --" + resource + " " + name;
        }
    }

    /** Those that a worker cannot count without. */
    public List<Acl> missing() {
        List<Acl> missing = new ArrayList<>();
        settings.topics().forEach(topic -> missing.addAll(missingOn(topic, false, "Read")));
        missing.addAll(missingOn(settings.deadTopic(), true, "Write"));
        missing.addAll(missingOn(settings.replayTopic(), true, "Read"));
        // A group that does not exist yet has no description. Removing a member that never was takes Read, as joining
        // does.
        var nobody =
                new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("status-" + UUID.randomUUID())));
        if (isDenied(
                admin.removeMembersFromConsumerGroup(settings.name(), nobody).all())) {
            missing.add(new Acl("Read", "group", settings.name()));
        }
        return missing;
    }

    /** Those that keep a store's zone, start and mapping when Redis is lost. */
    public List<Acl> missingOnStoreTopic() {
        return missingOn(settings.storeTopic(), true, "Read", "Write");
    }

    /** Kafka tells the operations only of a topic that exists and that the user has some ACL on. */
    private List<Acl> missingOn(String topic, boolean workerCreatesIt, String... operations) {
        Future<TopicDescription> description = Objects.requireNonNull(
                admin.describeTopics(List.of(topic), new DescribeTopicsOptions().includeAuthorizedOperations(true))
                        .topicNameValues()
                        .get(topic));
        List<String> missing = new ArrayList<>();
        Optional<TopicDescription> found = Optional.empty();
        if (isDenied(description)) {
            missing.addAll(List.of(operations));
        } else {
            found = KafkaFailures.awaitTopic(settings, description, "Describe on the topic " + topic);
            Optional<Set<AclOperation>> allowed = found.map(TopicDescription::authorizedOperations);
            for (String operation : operations) {
                if (allowed.isPresent() && !allowed.get().contains(AclOperation.fromString(operation))) {
                    missing.add(operation);
                }
            }
        }
        if (workerCreatesIt && found.isEmpty() && isDenied(dryRunCreate(topic))) {
            missing.add("Create");
        }
        return missing.stream()
                .map(operation -> new Acl(operation, "topic", topic))
                .toList();
    }

    private Future<Void> dryRunCreate(String topic) {
        NewTopic wanted = new NewTopic(topic, Optional.of(1), Optional.empty());
        return admin.createTopics(List.of(wanted), new CreateTopicsOptions().validateOnly(true))
                .all();
    }

    /** Any other error from the broker means that the request got past its ACLs. */
    private boolean isDenied(Future<?> request) {
        try {
            KafkaFailures.await(settings, request);
            return false;
        } catch (SettingException | UnavailableException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw e;
            }
            return e.getCause() instanceof AuthorizationException;
        }
    }
}
