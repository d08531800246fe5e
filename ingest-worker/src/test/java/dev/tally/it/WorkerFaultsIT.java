package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerFaultsIT {
    private static final int KILLS = 8;

    @AutoClose
    private final Site site = new Site().createTopic(6);

    private final Positions positions = new Positions(site);

    @Test
    void repeatedKillsUnderLoadLeaveEveryCounterExact() throws InterruptedException {
        // A static member takes its partitions back at once. The short interval keeps a flush nearly always under way.
        site.set("-X", "group.instance.id=only").set("--flush-interval", "10ms");
        Random random = new Random(1);
        try (Load load = site.startLoad(5_000)) {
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
    void sigtermFlushesCommitsAndLeavesTheGroup() {
        site.set("-X", "session.timeout.ms=120000");
        TallyProcess worker = spawnWithBatchInHand();

        worker.stop().assertSuccess();

        site.assertExact();
        assertThat(positions.committedSum()).isEqualTo(site.expected().total());
        assertThat(positions.members()).isEmpty();
    }

    @Test
    void aWorkerThatWakesWithAStaleBatchAddsNothingTwice() {
        site.set("-X", "session.timeout.ms=3000");
        TallyProcess sleeper = spawnWithBatchInHand();
        sleeper.process().pause();

        Tally successor = site.start("run");
        site.send(1_000);
        site.awaitExact();
        sleeper.process().resume();
        positions.awaitMembers(2);
        site.send(1_000);
        sleeper.stop().assertSuccess();
        successor.stop().assertSuccess();

        site.catchUp();
        site.assertExact();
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

    private TallyProcess spawnWithBatchInHand() {
        site.send(1);
        TallyProcess worker = site.spawn("run", "--flush-interval", "1m", "--max-flush-interval", "1m");
        site.await(() -> assertThat(positions.committedSum()).isOne());
        site.send(2_000);
        // Nothing outside shows that a worker has fetched, so this leaves it time to.
        Waiting.patiently().during(Duration.ofSeconds(3)).until(() -> positions.committedSum() == 1);
        return worker;
    }
}
