package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.local.LocalKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicationIT {
    @Test
    void topicsThatTallyMakesOutliveOneBrokerOfTwo(@TempDir Path directory) throws Exception {
        try (LocalKafka first = LocalKafka.start(Map.of("broker.session.timeout.ms", "600000"));
                LocalKafka second = first.startSecondBroker();
                Admin admin = second.admin();
                Site site = new Site(first, Shared.redis().url()).set("--shards", "8")) {
            site.await(() ->
                    assertThat(Topics.get(admin.describeCluster().nodes())).hasSize(2));
            Path file = Files.writeString(directory.resolve("events.jsonl"), "{\"entity\": 1, \"event\": \"view\"}\n");
            String made = site.topic() + "-made";

            site.createTopic(1).catchUp();
            site.await(
                    () -> site.call("publish", file.toString(), "--topic", made).assertSuccess());

            String own = site.name();
            List<String> topics = List.of(made, own + ".dead", own + ".replay", own + ".store", own + ".published");
            assertThat(Topics.get(admin.describeTopics(topics).allTopicNames()))
                    .allSatisfy((name, topic) -> assertThat(topic.partitions())
                            .as(name)
                            .allMatch(partition -> partition.replicas().size() == 2));
        }
    }
}
