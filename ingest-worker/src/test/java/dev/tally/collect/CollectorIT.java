package dev.tally.collect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.TallyProcess;
import dev.tally.it.Topics;
import dev.tally.local.LocalKafka;
import dev.tally.local.Ports;
import dev.tally.publish.producer.CollectedEventSender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No event here has an id, so the worker's duplicate window can hide nothing. */
class CollectorIT {
    private static final String DAY = "2026-03-04";

    @TempDir
    Path directory;

    @AutoClose
    final Site shared = new Site().set("--shards", "4");

    String spoolName = "spool";
    final AtomicInteger entities = new AtomicInteger();
    final Set<String> unanswered = ConcurrentHashMap.newKeySet();

    @Test
    void everyAcknowledgedEventCountsOnceThoughBrokerAndCollectorDie() {
        try (LocalKafka kafka = LocalKafka.start();
                Site site = new Site(kafka, Shared.redis().url())
                        .set("--shards", "4")
                        .createTopic(3)) {
            TallyProcess first = site.spawn(collect());
            Poster poster = Poster.of(first);
            CompletableFuture<Void> traffic = postUntilRefused(site, poster);
            site.await(() -> assertThat(poster.get("/metrics").body())
                    .containsPattern("tally_collector_sent_events_total\\S+ [1-9]"));
            kafka.stop();
            awaitMore(site);
            first.process().kill();
            traffic.join();

            Tally second = site.start(collect("-X", "max.block.ms=2000"));
            Poster again = Poster.of(second);
            traffic = postUntilRefused(site, again);
            awaitMore(site);
            kafka.restart();
            site.await(() -> assertThat(files("*.run")).hasSize(1));
            awaitMore(site);

            // A send times out, though it waits in the broker's socket and goes through on its waking.
            awaitConnected(site, again, 1);
            kafka.pause();
            awaitConnected(site, again, 0);
            kafka.resume();
            awaitConnected(site, again, 1);
            second.stop().assertSuccess();
            traffic.join();
            drain(site);

            site.catchUp();
            var counts = site.counts();
            counts.asMap()
                    .entrySet()
                    .removeIf(each -> unanswered.contains(each.getKey().entity()) && each.getValue() == 1);
            counts.assertEqualTo(site.expected());
        }
    }

    @Test
    void aCommitThatWasNeverHeardOfIsNotSentAgain() throws IOException {
        shared.createTopic(2);
        Path before = directory.resolve("before");
        try (Spool spool = new Spool(spool(), 1 << 20, shared.name(), shared.topic())) {
            for (int n = 0; n < 10; n++) {
                byte[] json = event(n).replace('\'', '"').getBytes(StandardCharsets.UTF_8);
                spool.add(List.of(new CollectedEventSender.Event(System.currentTimeMillis(), n, json)));
                shared.expected().add("entity", "" + n, "view", DAY, 1);
            }
        }
        PathUtils.copyDirectory(spool(), before);
        drain(shared);

        // The disk is as it would be had the collector died before Kafka's answer.
        PathUtils.copyDirectory(before, spool());
        drain(shared);
        shared.catchUp();
        shared.assertExact();
    }

    /** A transaction with a long timeout stands in for one whose marker is lost: only its own run can close either. */
    @Test
    void everyEndedRunsTransactionIsClosedBeforeAnyIsReadOrDeleted() throws IOException {
        shared.createTopic(1);
        String positions = shared.name() + ".collected";
        shared.kafka().createTopic(positions, 1);
        List<Spool> ended = Stream.generate(() -> new Spool(spool(), 1 << 20, shared.name(), shared.topic()))
                .limit(3)
                .toList();
        List<KafkaProducer<byte[], byte[]>> senders = new ArrayList<>();
        byte[] json = event(1).replace('\'', '"').getBytes(StandardCharsets.UTF_8);
        try {
            for (Spool spool : ended) {
                SpoolRun run = spool.nextRunToSend();
                spool.add(List.of(new CollectedEventSender.Event(System.currentTimeMillis(), 0, json)));
                var sender = Topics.producer(
                        shared.kafka(),
                        Map.of(
                                "transactional.id",
                                positions + "." + run.route().id(),
                                "transaction.timeout.ms",
                                900_000));
                senders.add(sender);
                sender.initTransactions();
                sender.beginTransaction();
                Topics.send(
                        sender,
                        List.of(
                                new ProducerRecord<>(shared.topic(), json),
                                new ProducerRecord<>(positions, json, json)));
                if (senders.size() == 1) {
                    // This one was killed with nothing left to send.
                    run.advance(new CollectedEventSender.CommittedPosition(run.unsentBytes(), "-", 0));
                }
                run.close();
            }

            drain(shared);
        } finally {
            senders.forEach(sender -> sender.close(Duration.ZERO));
        }

        shared.catchUp();
        shared.expected().add("entity", "1", "view", DAY, 2);
        shared.assertExact();
    }

    /** The files of format 1 must never be made anew: a new Tally has to send what an old one left. */
    @Test
    void anOldSpoolCountsOnTheDayOfArrivalAndOutlivesRetention() throws IOException {
        shared.set("--name", "spool-1").set("--topic", "spool-1-events");
        shared.kafka().createTopic(shared.topic(), 2, Map.of("retention.ms", "3600000"));
        PathUtils.copyDirectory(Path.of("src/test/resources/spool-1"), spool());
        long start = System.currentTimeMillis();
        drain(shared);

        List<Long> timestamps = new ArrayList<>();
        Topics.read(shared.kafka(), shared.topic(), record -> timestamps.add(record.timestamp()));
        assertThat(timestamps).hasSize(3).allMatch(millis -> millis >= start);
        shared.catchUp();
        shared.expected().add("entity", "7", "view", "2026-03-04", 1).add("entity", "größe", "call", "2026-03-04", 2);
        shared.expected().add("entity", "7", "view", "2026-03-05", 1);
        shared.assertExact();
    }

    @Test
    void aFullSpoolAnswers503AndACopyInTheSameDirectoryTakesItOver() {
        shared.createTopic(1);
        TallyProcess cutOff = shared.spawn(collect("--kafka", "127.0.0.1:" + Ports.free(), "--spool-size", "1MB"));
        Poster poster = Poster.of(cutOff);
        String batch = event(0).repeat(7_000);
        assertThat(Stream.generate(() -> poster.post(batch).status()).limit(3)).containsExactly(202, 202, 503);
        assertThat(poster.get("/health/ready").status()).isEqualTo(503);
        assertThat(poster.get("/health/live").status()).isEqualTo(200);

        Tally copy = shared.start(collect());
        String yesterday = LocalDate.now(ZoneOffset.UTC).minusDays(1).toString();
        assertThat(Poster.of(copy)
                        .post(event(0).replace(DAY, yesterday), "Origin", "https://shop.example")
                        .status())
                .isEqualTo(202);
        assertThat(copy.log()).doesNotContain("Taking over");
        cutOff.process().kill();
        shared.await(() -> assertThat(files("*.run")).hasSize(1));
        copy.stop().assertSuccess();
        assertThat(spool()).isEmptyDirectory();

        shared.catchUp();
        shared.expected().add("entity", "0", "view", DAY, 14_000);
        shared.expected().add("entity", "0", "view", yesterday, 1);
        shared.assertExact();
    }

    @Test
    void eventsThatTheTopicRefusesAreKeptAndHoldNoOtherBack() throws Exception {
        shared.kafka().createTopic(shared.topic(), 1, Map.of("cleanup.policy", "compact", "max.message.bytes", "4000"));
        byte[] noise = new byte[10_000];
        new Random(1).nextBytes(noise);
        String large = event(2).replace("}", ",'note':'" + HexFormat.of().formatHex(noise) + "'}");
        Tally collector = shared.start(collect());
        assertThat(Poster.of(collector).post(event(1) + large + event(3)).status())
                .isEqualTo(202);
        collector.awaitLog("is compacted");
        setOnTopic("cleanup.policy", "delete");
        collector.awaitLog("too large for the topic");
        collector.stop().assertSuccess();
        drain(shared);
        shared.catchUp();
        shared.expected().add("entity", "1", "view", DAY, 1).add("entity", "3", "view", DAY, 1);
        shared.assertExact();

        setOnTopic("max.message.bytes", "100000");
        spoolName = "spool/oversized";
        drain(shared);
        shared.catchUp();
        shared.expected().add("entity", "2", "view", DAY, 1);
        shared.assertExact();
    }

    private void setOnTopic(String name, String value) throws Exception {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, shared.topic());
        var change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
        try (Admin admin = shared.kafka().admin()) {
            admin.incrementalAlterConfigs(Map.of(topic, List.of(change))).all().get();
            shared.await(() -> assertThat(admin.describeConfigs(List.of(topic))
                            .all()
                            .toCompletionStage()
                            .toCompletableFuture()
                            .join()
                            .get(topic)
                            .get(name)
                            .value())
                    .isEqualTo(value));
        }
        // The broker tells of a setting before its log obeys, but takes up one change after another.
        shared.kafka().createTopic(shared.topic() + "-after-" + name, 1);
    }

    private Path spool() {
        return directory.resolve(spoolName);
    }

    private String[] collect(String... more) {
        return Stream.concat(
                        Stream.of(
                                "collect",
                                "--http",
                                "127.0.0.1:0",
                                "--drain",
                                "0",
                                "--spool",
                                spool().toString(),
                                "--origin",
                                "HTTPS://Shop.example:443/"),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    /** Runs a collector until the spool is empty, unless it is. */
    private void drain(Site site) {
        if (!files("*.run").isEmpty()) {
            Tally collector = site.start(collect());
            collector.awaitLog("Collecting for");
            site.await(() -> assertThat(files("*.run")).hasSize(1));
            collector.stop().assertSuccess();
        }
        assertThat(files("*.events")).isEmpty();
    }

    private List<Path> files(String glob) {
        List<Path> found = new ArrayList<>();
        try (var files = Files.newDirectoryStream(spool(), glob)) {
            files.forEach(found::add);
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void awaitConnected(Site site, Poster poster, int value) {
        site.await(() ->
                assertThat(poster.get("/metrics").body()).containsPattern("tally_collector_connected\\S+ " + value));
    }

    private void awaitMore(Site site) {
        long wanted = site.expected().total() + 30;
        site.await(() -> assertThat(site.expected().total()).isGreaterThan(wanted));
    }

    /** Each event has its own entity. The one in flight at the end may or may not count. */
    private CompletableFuture<Void> postUntilRefused(Site site, Poster poster) {
        return CompletableFuture.runAsync(
                () -> {
                    while (true) {
                        int entity = entities.incrementAndGet();
                        try {
                            assertThat(poster.post(event(entity)).status()).isEqualTo(202);
                        } catch (UncheckedIOException gone) {
                            unanswered.add("" + entity);
                            return;
                        }
                        site.expected().add("entity", "" + entity, "view", DAY, 1);
                        // Paces the traffic, to leave the servers some CPU.
                        LockSupport.parkNanos(10_000_000);
                    }
                },
                task -> new Thread(task, "poster").start());
    }

    private static String event(int entity) {
        return "{'entity':" + entity + ",'event':'view','time':'" + Instant.parse(DAY + "T12:00:00Z") + "'}";
    }
}
