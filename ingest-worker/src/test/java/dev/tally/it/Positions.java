package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;

/** Where a site's store and group stand in its topic: by {@code tally offsets}, and by Kafka itself. */
public record Positions(Site site) {
    /** The rows of {@code tally offsets} for the site's topic, by partition. */
    public Map<Integer, JsonNode> shown() {
        return site.call("offsets", "--format", "jsonl").rows().stream()
                .filter(row -> row.get("topic").asText().equals(site.topic()))
                .collect(Collectors.toMap(row -> row.get("partition").asInt(), row -> row));
    }

    public void assertNoLag() {
        assertThat(shown().values())
                .isNotEmpty()
                .allSatisfy(
                        row -> assertThat(row.get("lag").asText()).as("%s", row).isEqualTo("0"));
    }

    /** The group's committed offsets in the site's topic, by partition. */
    public Map<Integer, Long> committed() {
        try (Admin admin = site.kafka().admin()) {
            Map<Integer, Long> offsets = new HashMap<>();
            Topics.get(admin.listConsumerGroupOffsets(site.name()).partitionsToOffsetAndMetadata())
                    .forEach((partition, commit) -> {
                        if (partition.topic().equals(site.topic())) {
                            offsets.put(partition.partition(), commit.offset());
                        }
                    });
            return offsets;
        }
    }

    public long committedSum() {
        return committed().values().stream().mapToLong(Long::longValue).sum();
    }

    /** A worker that ends waits only briefly for its last commit. */
    public void awaitCommitted(long sum) {
        site.await(() -> assertThat(committedSum()).as("committed offsets").isEqualTo(sum));
    }

    /** Waits until a worker has committed more than was committed at this call. */
    public void awaitProgress() {
        long before = committedSum();
        site.await(() -> assertThat(committedSum()).as("committed offsets").isGreaterThan(before));
    }

    /** For each member of the group, its partitions of the site's topic. */
    public List<List<Integer>> members() {
        try (Admin admin = site.kafka().admin()) {
            return admin.describeConsumerGroups(List.of(site.name()))
                    .describedGroups()
                    .get(site.name())
                    .toCompletionStage()
                    .thenApply(this::partitionsOfMembers)
                    .exceptionally(noGroupYet -> List.of())
                    .toCompletableFuture()
                    .join();
        }
    }

    /** Waits until the group has so many members, and each has work. */
    public void awaitMembers(int count) {
        site.await(() -> assertThat(members()).hasSize(count).noneMatch(List::isEmpty));
    }

    private List<List<Integer>> partitionsOfMembers(ConsumerGroupDescription group) {
        return group.members().stream()
                .map(MemberDescription::assignment)
                .map(assignment -> assignment.topicPartitions().stream()
                        .filter(partition -> partition.topic().equals(site.topic()))
                        .map(TopicPartition::partition)
                        .toList())
                .toList();
    }
}
