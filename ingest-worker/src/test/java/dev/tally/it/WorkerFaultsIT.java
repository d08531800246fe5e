package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class WorkerFaultsIT {
    private static final int KILLS = 6;
    private static final String LOG_FETCHES = "-Dlogback.configurationFile=src/test/resources/log-fetches.xml";

    @AutoClose
    private final Site site = new Site().createTopic(6);

    private final Positions positions = new Positions(site);

    @Test
    void repeatedKillsUnderLoadLeaveEveryCounterExact() throws InterruptedException {
        // A static member takes its partitions back at once. The short interval keeps a flush nearly always under way.
        site.set("-X", "group.instance.id=only").set("--flush-interval", "10ms");
        Random random = new Random(1);
        try (Load load = site.startLoad(2_000)) {
            for (int kill = 0; kill < KILLS; kill++) {
                TallyProcess worker = site.spawn("run");
                positions.awaitProgress();
                Thread.sleep(random.nextInt(200));
                worker.process().kill();
            }
        }
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aKillBetweenTwoShardsOfOneFlushIsMadeGood() {
        try (LocalRedis first = LocalRedis.start();
                LocalRedis second = LocalRedis.start()) {
            site.set("--redis", first.url(), second.url()).set("-X", "group.instance.id=only");
            TallyProcess worker = spawnWithBatchInHand();
            // An idle flush from before the batch would hang on the paused server, and nothing shows its end.
            Waiting.patiently().during(Duration.ofSeconds(3)).until(() -> positions.committedSum() == 1);
            List<String> before = increments(first);
            second.pause();
            // SIGTERM starts the flush, which the second server never reads.
            worker.process().requestStop();
            site.await(() -> assertThat(increments(first)).isNotEqualTo(before));
            worker.process().kill();
            second.restart();
            site.await(() -> assertThat(site.counts().total())
                    .isStrictlyBetween(1L, site.expected().total()));

            site.catchUp();
            site.assertExact();
        }
    }

    @Test
    void aFlushWhoseCommitNeverCameIsNotCountedAgain() {
        site.send(2_000);
        site.catchUp();
        positions.awaitCommitted(2_000);
        positions.awaitMembers(0);
        try (Admin admin = site.kafka().admin()) {
            Map<TopicPartition, OffsetAndMetadata> rewound = positions.committed().keySet().stream()
                    .collect(Collectors.toMap(p -> new TopicPartition(site.topic(), p), p -> new OffsetAndMetadata(0)));
            Topics.get(admin.alterConsumerGroupOffsets(site.name(), rewound).all());
        }

        site.catchUp();
        site.assertExact();
        positions.awaitCommitted(2_000);
    }

    @Test
    void sigtermFlushesCommitsAndLeavesTheGroup() {
        // Longer than any wait of the test, so only leaving empties the group.
        site.set("-X", "session.timeout.ms=" + Waiting.LIMIT.multipliedBy(2).toMillis());
        TallyProcess worker = spawnWithBatchInHand();

        worker.stop().assertSuccess();

        site.assertExact();
        positions.awaitCommitted(site.expected().total());
        positions.awaitMembers(0);
    }

    @Test
    void aWorkerThatWakesWithAStaleBatchAddsNothingTwice() {
        site.set("-X", "session.timeout.ms=3000");
        TallyProcess sleeper = spawnWithBatchInHand();
        sleeper.process().pause();

        site.start("run");
        site.send(1_000);
        site.awaitExact();
        // Told to stop, it flushes as it wakes, before it can learn that its partitions are gone.
        sleeper.process().requestStop();
        sleeper.process().resume();
        sleeper.await().assertSuccess();

        site.assertExact();
        site.send(1_000);
        site.awaitExact();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void partitionsLeaveAndReturnUnderLoad(String protocol) {
        // The long interval leaves records buffered at each rebalance.
        site.set("-X", "group.protocol=" + protocol).set("--flush-interval", "700ms");
        try (Load load = site.startLoad(3_000)) {
            Tally first = site.start("run");
            positions.awaitProgress();
            List<Tally> joiners = List.of(site.start("run"), site.start("run"));
            positions.awaitMembers(3);
            positions.awaitProgress();
            joiners.forEach(joiner -> joiner.stop().assertSuccess());
            site.await(() -> assertThat(positions.members()).singleElement().matches(owned -> owned.size() == 6));
            positions.awaitProgress();
            site.start("run");
            positions.awaitMembers(2);
            first.stop().assertSuccess();
            positions.awaitProgress();
        }
        site.awaitExact();
    }

    @Test
    void twoStoresShareATopicAndARedis() {
        // One name is a prefix of the other.
        String other = site.name() + ".b";
        try (Load load = site.startLoad(2_000)) {
            site.start("run");
            positions.awaitProgress();
            site.call("run", "--until-caught-up", "--name", other).assertSuccess();
        }
        site.awaitExact();
        site.set("--name", other).catchUp();
        site.assertExact();
    }

    private static List<String> increments(LocalRedis server) {
        try (Jedis redis = server.connect()) {
            return redis.keys("*:live:*").stream()
                    .flatMap(key -> redis.hvals(key).stream())
                    .sorted()
                    .toList();
        }
    }

    private TallyProcess spawnWithBatchInHand() {
        // The newest comes first, or the batch could begin a month, for which a flush first reads every shard.
        site.createReplayTopic().send(List.of(Event.of("1", "view").withTime(Instant.now())));
        TallyProcess worker =
                site.spawn(List.of(LOG_FETCHES), "run", "--flush-interval", "60s", "--max-flush-interval", "60s");
        positions.awaitCommitted(1);
        int before = fetched(worker);
        site.send(2_000);
        site.await(() -> assertThat(fetched(worker)).isGreaterThanOrEqualTo(before + 2_000));
        assertThat(positions.committedSum()).isOne();
        return worker;
    }

    private static int fetched(Tally worker) {
        return Pattern.compile("Returning (\\d+) fetched records .* partition events-")
                .matcher(worker.log())
                .results()
                .mapToInt(line -> Integer.parseInt(line.group(1)))
                .sum();
    }
}
