package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.Load;
import dev.tally.it.Positions;
import dev.tally.it.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScalingIT {
    private static final int PARTITIONS = 6;

    @AutoClose
    final Site site = new Site().createTopic(PARTITIONS).set("--shards", "8");

    private final Positions positions = new Positions(site);
    private final List<Served> workers = new ArrayList<>();

    @Test
    void fromOneWorkerToThreeAndBackWithARollingRestart() {
        Load load = site.startLoad(500);
        workers.add(Served.start(site, "run"));
        positions.awaitProgress();

        try (KafkaConsumer<byte[], byte[]> laggard = joinAndFallSilent()) {
            workers.add(Served.start(site, "run"));
            workers.add(Served.start(site, "run"));
            site.await(() -> assertThat(groupState()).isEqualTo(GroupState.PREPARING_REBALANCE));
            awaitFlowInEveryPartition();
            assertThat(groupState()).isEqualTo(GroupState.PREPARING_REBALANCE);
        }
        awaitEachPartitionReportedOnce();
        site.await(() -> assertThat(site.call("status", "--format", "jsonl").rows().stream()
                        .map(row -> row.get("owner").asText())
                        .filter(owner -> !owner.equals("null"))
                        .distinct())
                .hasSize(3));

        for (int restarted = 0; restarted < 3; restarted++) {
            workers.remove(0).tally().stop().assertSuccess();
            workers.add(Served.start(site, "run"));
            positions.awaitMembers(3);
            positions.awaitProgress();
        }
        while (workers.size() > 1) {
            workers.remove(0).tally().stop().assertSuccess();
            positions.awaitProgress();
        }
        awaitEachPartitionReportedOnce();
        load.close();
        site.awaitExact();
    }

    /** A member that stops polling holds the next rebalance open until it leaves. */
    private KafkaConsumer<byte[], byte[]> joinAndFallSilent() {
        String ownTopic = site.topic() + "-laggard";
        site.kafka().createTopic(ownTopic, 1);
        KafkaConsumer<byte[], byte[]> member = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        site.kafka().address(),
                        "group.id",
                        site.name(),
                        "enable.auto.commit",
                        false,
                        "partition.assignment.strategy",
                        CooperativeStickyAssignor.class.getName()),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        member.subscribe(List.of(ownTopic));
        site.await(() -> {
            member.poll(Duration.ofMillis(100));
            assertThat(member.assignment()).isNotEmpty();
        });
        return member;
    }

    private GroupState groupState() {
        try (Admin admin = site.kafka().admin()) {
            return admin.describeConsumerGroups(List.of(site.name()))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .get(site.name())
                    .groupState();
        }
    }

    private void awaitFlowInEveryPartition() {
        Map<Integer, JsonNode> before = positions.shown();
        site.await(() -> assertThat(positions.shown())
                .hasSize(PARTITIONS)
                .allSatisfy((partition, row) -> assertThat(row.get("offset").asLong())
                        .isGreaterThan(before.get(partition).get("end").asLong())));
    }

    private void awaitEachPartitionReportedOnce() {
        positions.awaitMembers(workers.size());
        site.await(() -> {
            for (int partition = 0; partition < PARTITIONS; partition++) {
                String[] labels = {"topic=" + site.topic(), "partition=" + partition};
                assertThat(workers)
                        .filteredOn(worker ->
                                !worker.values("tally_lag_records", labels).isEmpty())
                        .hasSize(1);
            }
        });
    }
}
