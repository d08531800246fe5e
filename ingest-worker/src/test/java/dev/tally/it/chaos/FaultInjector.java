package dev.tally.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.TallyProcess;
import dev.tally.it.Waiting;
import dev.tally.it.chaos.FaultSchedule.Blow;
import dev.tally.local.ChildProcess;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import dev.tally.local.LocalServer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** Runs the workers, strikes at them and at the servers, and brings each victim back. */
final class FaultInjector {
    private static final int WORKERS = 3;
    private static final int RECOUNT_ATTEMPTS = 8;
    private static final Duration RECOUNT_TIMEOUT = Duration.ofMinutes(10);
    private static final Duration REPLICA_LAG = Duration.ofMillis(700);

    private final Site site;
    private final LocalCluster cluster;
    private final List<TallyProcess> workers;
    private final AtomicLong lossPhase = new AtomicLong();

    FaultInjector(Site site, LocalCluster cluster) {
        this.site = site;
        this.cluster = cluster;
        this.workers = new CopyOnWriteArrayList<>(
                Stream.generate(() -> site.spawn("run")).limit(WORKERS).toList());
    }

    /** Odd while a fault that can lose Redis writes is under way. */
    long lossPhase() {
        return lossPhase.get();
    }

    /** Returns once every victim is back. */
    void strike(List<Blow> round) {
        round.stream()
                .map(blow -> CompletableFuture.runAsync(() -> strike(blow), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    void assertNoWorkerGaveUp() {
        workers.forEach(worker -> assertThat(worker.isRunning())
                .as(() -> "a worker ended by itself:\n" + worker.log())
                .isTrue());
    }

    void stopWorkers() {
        workers.forEach(worker -> worker.stop().assertSuccess());
    }

    private void strike(Blow blow) {
        int worker = blow.pick() % WORKERS;
        LocalRedis node = cluster.nodes().get(blow.pick() % cluster.nodes().size());
        switch (blow.fault()) {
            case KILL_WORKER -> {
                workers.get(worker).process().kill();
                workers.set(worker, site.spawn("run"));
            }
            case PAUSE_WORKER -> pause(workers.get(worker).process(), blow.hold());
            case KILL_REDIS -> onRedis(node.isPrimary(), () -> kill(node, blow.hold()));
            case PAUSE_REDIS -> onRedis(node.isPrimary(), () -> pause(node.process(), blow.hold()));
            case KILL_REDIS_AHEAD_OF_REPLICA -> onRedis(true, () -> failOverWithLoss(node));
            case RECOUNT -> runToSuccess(recount(blow));
            case KILL_RECOUNT -> {
                TallyProcess recount = site.spawn(recount(blow));
                sleep(blow.hold().multipliedBy(2));
                recount.process().kill();
            }
            case KILL_BROKER -> site.kafka().restart();
            case PAUSE_BROKER -> pause(site.kafka().process(), blow.hold());
        }
    }

    /** Another fault may end a recount, and on a busy machine one takes longer than any other command. */
    void runToSuccess(String... command) {
        for (int attempt = 1; ; attempt++) {
            Tally running = site.start(command);
            Waiting.patiently().atMost(RECOUNT_TIMEOUT).until(() -> !running.isRunning());
            Result result = running.await();
            if (result.exit() == 0 || attempt == RECOUNT_ATTEMPTS) {
                result.assertSuccess();
                return;
            }
            cluster.awaitHealthy();
        }
    }

    private static String[] recount(Blow blow) {
        String since = LocalDate.now(ZoneOffset.UTC).minusDays(blow.pick() % 7).toString();
        return new String[] {"recount", "--since", since, "--shards", String.valueOf(8 + blow.pick() % 16)};
    }

    private void onRedis(boolean canLoseWrites, Runnable fault) {
        int step = canLoseWrites ? 1 : 0;
        lossPhase.addAndGet(step);
        fault.run();
        cluster.awaitHealthy();
        lossPhase.addAndGet(step);
    }

    private void failOverWithLoss(LocalRedis node) {
        List<LocalRedis> nodes = cluster.nodes();
        LocalRedis partner = nodes.get((nodes.indexOf(node) + nodes.size() / 2) % nodes.size());
        LocalRedis primary = node.isPrimary() ? node : partner;
        LocalRedis replica = primary.equals(node) ? partner : node;
        replica.pause();
        try (Jedis redis = primary.connect()) {
            redis.clientKill(ClientKillParams.clientKillParams().type(ClientType.SLAVE));
        }
        sleep(REPLICA_LAG);
        primary.kill();
        replica.resume();
        Waiting.patiently().until(replica::isPrimary);
        primary.restart();
    }

    private static void kill(LocalServer server, Duration hold) {
        server.kill();
        sleep(hold);
        server.restart();
    }

    private static void pause(ChildProcess process, Duration hold) {
        process.pause();
        sleep(hold);
        process.resume();
    }

    private static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
