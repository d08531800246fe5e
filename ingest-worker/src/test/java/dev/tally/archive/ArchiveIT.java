package dev.tally.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Client;
import dev.tally.it.Load;
import dev.tally.it.Result;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.TallyProcess;
import dev.tally.it.Topics;
import dev.tally.local.LocalS3;
import dev.tally.local.Ports;
import dev.tally.place.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
    @AutoClose
    private final Site site = new Site();

    @TempDir
    private Path directory;

    private Place place() {
        return Place.open(directory.toString(), Map.of());
    }

    private Result archive() {
        return site.call("archive", directory.toString(), "--until-caught-up").assertSuccess();
    }

    private List<JsonNode> listed() {
        return site.call("archive", directory.toString(), "--list", "--format", "jsonl")
                .assertSuccess()
                .rows();
    }

    @Test
    void eachOffsetIsThereOnceAfterKillsAndAnOutageOfS3WhileCountingGoesOn() {
        site.createTopic(3);
        int port = Ports.free();
        Supplier<String> metrics = () -> new Client(port).get("/metrics").body();
        try (LocalS3 s3 = LocalS3.start();
                Place place = Place.open(site.placeIn(s3), s3.environment())) {
            // A static member takes its partitions back without waiting for its session to end.
            String[] archive = {
                "archive",
                site.placeIn(s3),
                "--roll-age",
                "200ms",
                "-X",
                "group.instance.id=one",
                "--metrics",
                "--http",
                "127.0.0.1:" + port
            };
            Tally archiver;
            try (Load load = site.startLoad(300)) {
                for (int kills = 0; kills < 2; kills++) {
                    int before = Archives.files(place, site.topic()).size();
                    TallyProcess doomed = site.spawn(archive);
                    site.await(() ->
                            assertThat(Archives.files(place, site.topic())).hasSizeGreaterThan(before + 3));
                    doomed.process().kill();
                }
                archiver = site.start(archive);
                archiver.awaitLog("Archiving");
                s3.kill();
                archiver.awaitLog("s3://", "waiting");
            }
            site.send(500);
            site.catchUp();
            site.assertExact();

            site.await(() -> assertThat(metrics.get()).containsPattern("tally_archive_waiting.* 1.0"));

            s3.restart();
            site.await(() -> assertThat(metrics.get()).containsPattern("tally_archive_waiting.* 0.0"));
            site.await(() -> Archives.assertExact(place, site));
            site.await(() -> assertThat(metrics.get())
                    .containsPattern("tally_archive_lag_records.* 0.0")
                    .doesNotContainPattern("tally_archive_lag_records\\S* [1-9]"));
            archiver.stop().assertSuccess();
            Archives.assertExact(place, site);
        }
    }

    @Test
    void keepsOddRecordsWholeByDateAndLeavesOutAbortedOnes() {
        site.createTopic(1);
        Instant day = Instant.now().minus(Duration.ofDays(3));
        Instant nextDay = day.plus(Duration.ofDays(1));
        var headed = new ProducerRecord<>(site.topic(), 0, day.toEpochMilli(), new byte[0], new byte[] {0, -1});
        headed.headers().add("a", null).add("a", "é".getBytes(UTF_8));
        site.sendRecords(List.of(
                headed,
                new ProducerRecord<byte[], byte[]>(site.topic(), 0, nextDay.toEpochMilli(), new byte[] {1}, null),
                new ProducerRecord<>(site.topic(), 0, day.toEpochMilli(), null, new byte[0])));
        archive();
        try (KafkaProducer<byte[], byte[]> producer =
                Topics.producer(site.kafka(), Map.of("transactional.id", site.name()))) {
            producer.initTransactions();
            producer.beginTransaction();
            Topics.send(producer, List.of(site.record(0, site.traffic().next())));
            producer.abortTransaction();
        }
        archive();

        Archives.assertExact(place(), site);
        assertThat(Archives.files(place(), site.topic()))
                .map(name -> ArchiveFile.parse(name).orElseThrow())
                .map(file -> file.start() + "-" + file.end() + " " + file.records()
                        + (file.records() > 0 ? " " + file.date() : ""))
                .containsExactly(
                        "0-1 1 " + day.toString().substring(0, 10),
                        "1-3 2 " + nextDay.toString().substring(0, 10),
                        "3-5 0");
    }

    @Test
    void aSuccessorWritesTheVeryFileThatItsPredecessorClaimed() {
        site.createTopic(1).send(10);
        String group = groupIn(archive().err());
        site.send(90);
        try (Admin admin = site.kafka().admin()) {
            PendingFile claim = new PendingFile(listed().get(0).get("topic_id").asText(), 10, 35);
            site.await(() -> assertThat(Topics.members(admin, group)).isEmpty());
            Topics.get(admin.alterConsumerGroupOffsets(
                            group, Map.of(new TopicPartition(site.topic(), 0), claim.asCommit()))
                    .all());
        }
        archive();

        Archives.assertExact(place(), site);
        assertThat(Archives.files(place(), site.topic()))
                .map(name -> ArchiveFile.parse(name).orElseThrow().end())
                .containsExactly(10L, 35L, 100L);
    }

    @Test
    void rollsBySizeWritesTheRestWhenStoppedAndShowsAGap() {
        site.createTopic(1).send(10);
        archive();
        site.send(10);
        Archives.trim(site, site.topic());
        site.send(1_000);

        Tally archiver = site.start("archive", directory.toString(), "--roll-size", "4KB");
        site.await(() -> assertThat(Archives.files(place(), site.topic())).hasSizeGreaterThan(2));
        site.await(() -> assertThat(listed().get(1).get("end").asLong()).isGreaterThan(700));
        assertThat(archiver.stop().assertSuccess().err()).contains("gap", "offsets 10 to 19");
        archive();

        assertThat(listed())
                .map(run -> run.get("start") + "-" + run.get("end") + " " + run.get("records"))
                .containsExactly("0-10 10", "20-1020 1000");
    }

    @Test
    void copiesShareThePartitionsAndHandThemOver() {
        site.createTopic(4);
        String[] archive = {"archive", directory.toString(), "--roll-age", "100ms"};
        try (Load load = site.startLoad(500)) {
            Tally first = site.start(archive);
            site.await(() -> assertThat(Archives.files(place(), site.topic())).isNotEmpty());
            site.start(archive);
            try (Admin admin = site.kafka().admin()) {
                String group = groupIn(first.log());
                site.await(() -> assertThat(Topics.members(admin, group))
                        .hasSize(2)
                        .noneMatch(
                                member -> member.assignment().topicPartitions().isEmpty()));
            }
            first.stop().assertSuccess();
        }
        archive();

        Archives.assertExact(place(), site);
    }

    @Test
    void aLogThatEndsBelowTheArchiveStopsItsPartition() throws IOException {
        site.createTopic(1).send(10);
        archive();
        Path file = directory.resolve(Archives.files(place(), site.topic()).get(0));
        Files.move(file, Path.of(file.toString().replace("010.n10", "050.n10")));

        site.call("archive", directory.toString(), "--until-caught-up").assertFailure(1, "truncated below offset 50");
    }

    private static String groupIn(String log) {
        return log.replaceFirst("(?s).*as the group (\\S+).*", "$1");
    }

    @Test
    void wrongCallsAreRefusedAtOnce() {
        site.call("archive", directory.toString(), "--roll-age", "10").assertFailure(2, "--roll-age", "10m");
        site.call("archive", directory.toString(), "--until-caught-up").assertFailure(2, site.topic());
        site.call("rebuild", directory.toString()).assertFailure(2, "holds no archive of " + site.topic());
    }
}
