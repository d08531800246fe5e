package dev.tally.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Counts;
import dev.tally.it.Load;
import dev.tally.it.Positions;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.it.Traffic;
import dev.tally.it.Visitors;
import dev.tally.it.Waiting;
import dev.tally.it.chaos.FaultSchedule.Blow;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalKafka;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.schemas.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import redis.clients.jedis.Jedis;

/** Workers, a replicated Cluster and the broker under load and random faults. scripts/chaos runs it at length. */
@Isolated("it fills a small machine by itself")
class ChaosIT {
    private static final long SEED = Long.getLong("chaos.seed", 5);
    private static final int FAULTS = Integer.getInteger("chaos.faults", Fault.values().length);
    private static final long EVENTS = Long.getLong("chaos.events", 100_000);

    private static final double SECONDS_A_FAULT = 4.2;
    private static final int PARTITIONS = 6;
    private static final int ENTITIES = 2_000;
    private static final int VISITORS = 200_000;
    private static final List<String> DEVICES = List.of("mobile", "desktop", "tv");
    /** Reaches into three months, so that sealing always has work. */
    private static final int DAYS = 65;

    private final Traffic traffic = new Traffic(SEED, ENTITIES, DAYS);
    private final SentEvents ledger = new SentEvents(
            IntStream.of(0, 3, 10, 35, 100, 999).mapToObj(Traffic::entity).toList());
    private final SplittableRandom random = new SplittableRandom(SEED);
    private final AtomicLong confirmed = new AtomicLong();
    private final Instant start = Instant.now();
    private final Set<String> erased = new HashSet<>();

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void everyCounterIsExactAfterRandomFaults(@TempDir Path directory) {
        System.out.printf("Chaos, seed %d: %d faults over %,d events or more%n", SEED, FAULTS, EVENTS);
        try (LocalCluster cluster = LocalCluster.start(3, 1, "--cluster-node-timeout", "1500");
                LocalKafka kafka = LocalKafka.start();
                Site site = new Site(kafka, cluster.url())) {
            site.createTopic(PARTITIONS).set("-X", "session.timeout.ms=3000");
            Visitors.configure(site, directory, LogCounts.RULES);
            FaultInjector saboteur = new FaultInjector(site, cluster);
            String http = Ports.HOST + ":" + Ports.free();
            site.start("serve", "--http", http, "--drain", "0").awaitLog("Serving");
            new Positions(site).awaitMembers(3);

            AnswerChecker reader = new AnswerChecker(http, DAYS + 2, ledger, saboteur::lossPhase);
            strikeUnderLoad(site, saboteur, reader);
            site.await(new Positions(site)::assertNoLag);
            AnswerChecker.Summary read = reader.stop();
            saboteur.stopWorkers();
            // It copies every count, and removes what a killed recount has left.
            saboteur.runToSuccess(
                    "recount",
                    "--since",
                    LocalDate.now(ZoneOffset.UTC).plusDays(3).toString());

            LogCounts truth = LogCounts.read(site);
            assertThat(truth.counts().total()).isGreaterThanOrEqualTo(confirmed.get());
            truth.erase(erased);
            // A shard that went back last may not have been purged yet.
            site.catchUp();
            truth.assertHeld(site, cluster.primaries());
            site.call("verify").assertSuccess();
            site.call("verify").assertSuccess();
            Counts inKafka = truth.counts();

            assertThat(read.dated()).as("answers with an asOf").isGreaterThan(FAULTS);
            assertThat(cluster.primaries()).as("sealing has run").allMatch(ChaosIT::holdsSealedMonths);
            System.out.printf(
                    "Exact: %,d counters and %,d sketches of %,d events, after %d faults in %d s (seed %d).%n"
                            + "Reads: %,d answers within bounds, of which %d dipped when Redis lost writes; %d refused (503).%n",
                    inKafka.asMap().size(),
                    truth.visitors().asMap().size(),
                    inKafka.total(),
                    FAULTS,
                    seconds(),
                    SEED,
                    read.answers(),
                    read.dips(),
                    read.refusals());
        }
    }

    private void strikeUnderLoad(Site site, FaultInjector saboteur, AnswerChecker reader) {
        Positions positions = new Positions(site);
        try (KafkaProducer<byte[], byte[]> producer = Topics.producer(site.kafka(), Map.of("linger.ms", 10));
                Load load =
                        new Load((int) (EVENTS / (FAULTS * SECONDS_A_FAULT)), count -> send(site, producer, count))) {
            positions.awaitProgress();
            int struck = 0;
            for (List<Blow> round : FaultSchedule.rounds(SEED, FAULTS)) {
                awaitEvents(EVENTS * struck / FAULTS, load);
                struck += round.size();
                System.out.printf("%4d s %,12d events  %s%n", seconds(), confirmed.get(), round);
                CompletableFuture<Void> erasure = eraseOneMore(site);
                saboteur.strike(round);
                erasure.join();
                // So that the next fault meets workers at work.
                positions.awaitProgress();
                saboteur.assertNoWorkerGaveUp();
                reader.check();
            }
            awaitEvents(EVENTS, load);
        }
    }

    /** Begins as the faults do, and is repeated until it succeeds. Its entity is a busy one that the reader does not watch. */
    private CompletableFuture<Void> eraseOneMore(Site site) {
        String entity = IntStream.iterate(1, rank -> rank + 1)
                .mapToObj(Traffic::entity)
                .filter(each -> !ledger.watched().contains(each) && !erased.contains(each))
                .findFirst()
                .orElseThrow();
        erased.add(entity);
        return CompletableFuture.runAsync(
                () -> Waiting.patiently()
                        .untilAsserted(() -> site.call("erase", entity, "--yes").assertSuccess()),
                task -> new Thread(task).start());
    }

    /** Spreads the faults over all the events. A load that has failed says why when it is closed. */
    private void awaitEvents(long count, Load load) {
        Waiting.patiently().until(() -> confirmed.get() >= count || !load.isSending());
    }

    private void send(Site site, KafkaProducer<byte[], byte[]> producer, int count) {
        for (Event plain : traffic.next(count)) {
            Event event = plain.withVisitor("visitor-" + random.nextInt(VISITORS))
                    .withProp("device", DEVICES.get(random.nextInt(DEVICES.size())));
            ledger.sending(event);
            var unused = producer.send(site.record(null, event), (metadata, failure) -> {
                if (failure == null) {
                    ledger.confirm(event);
                    confirmed.incrementAndGet();
                }
            });
        }
    }

    private static boolean holdsSealedMonths(LocalRedis node) {
        try (Jedis redis = node.connect()) {
            return !redis.keys("*:sealed:*").isEmpty();
        }
    }

    private long seconds() {
        return Duration.between(start, Instant.now()).toSeconds();
    }
}
