package dev.tally.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.decode.topic.Decoders;
import dev.tally.it.Site;
import dev.tally.it.TallyProcess;
import dev.tally.it.TallyThread;
import dev.tally.it.Topics;
import dev.tally.kafka.KafkaSettings;
import dev.tally.local.Ports;
import dev.tally.mapping.Mapping;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.producer.TransactionalSender;
import dev.tally.publish.upload.FileCheck;
import dev.tally.publish.upload.FilePublisher;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishIT {
    private static final String VIEW = "{\"entity\": 1, \"event\": \"view\", \"time\": \"2024-03-01\"}\n";

    @AutoClose
    private final Site site = new Site();

    @TempDir
    private Path directory;

    private String file(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content).toString();
    }

    private void assertViews(long count) {
        site.expected().add("entity", "1", "view", "2024-03-01", count);
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aFileWithBadLinesIsNotSentUnlessTheyAreToBeSkipped() throws IOException {
        String other = VIEW.replace("}", ", \"visitor\": \"v\"}");
        String file = file("events.jsonl", VIEW + "{\"entity\": 2}\n" + other + "oops\n");

        assertThat(site.call("publish", file)
                        .assertFailure(1, "2 of 4 records are bad", "--skip-bad")
                        .err())
                .contains("line 2: no event", "line 4: ");
        site.call("publish", file, "--skip-bad").assertSuccess();

        String mended = VIEW.replace("}", ", \"count\": 5}");
        site.call("publish", file("events.jsonl", VIEW + mended + other))
                .assertFailure(1, "repeats records", "--again");
        site.call("publish", file("mended.jsonl", mended)).assertSuccess();
        assertViews(7);
    }

    @Test
    void aFileCountsOnceUnlessAskedForAgainWhileAPipeCountsEachTime() throws IOException {
        site.call("publish", file("events.jsonl", VIEW)).assertSuccess();
        String copy = file("copy.jsonl", VIEW.replace("\n", "\r\n"));
        assertThat(site.call("publish", copy).assertSuccess().err()).contains("already published");
        site.call("publish", copy, "--again").assertSuccess();
        new TallyThread(site.args("publish", "-"), Map.of(), VIEW.getBytes(UTF_8))
                .await()
                .assertSuccess();

        assertViews(3);
    }

    @Test
    void aPipeWhoseLastCommitFailsIsToldHowToFinishWithoutCountingTwice() throws IOException {
        String lines = VIEW + VIEW;
        KafkaSettings kafka = new KafkaSettings(site.kafka().address(), site.name(), List.of(site.topic()), Map.of());
        Mapping mapping = Mapping.DEFAULT;
        try (EventFile pipe = new EventFile("-", new ByteArrayInputStream(lines.getBytes(UTF_8)));
                Admin admin = site.kafka().admin()) {
            var decoder = new Decoders(null).create(mapping, ZoneOffset.UTC);
            FilePublisher publisher = new FilePublisher(kafka, site.topic(), pipe, mapping, decoder);
            FileCheck check =
                    FileCheck.of(pipe, site.topic(), mapping.rules(site.topic()), decoder, Long.MAX_VALUE, () -> {});
            LongConsumer shutOut = position -> {
                // The transaction grows old, so the last record itself makes its commit due.
                LockSupport.parkNanos(TransactionalSender.MAX_TRANSACTION_DURATION.toNanos());
                Topics.get(admin.fenceProducers(
                                Topics.get(admin.listTransactions().all()).stream()
                                        .map(TransactionListing::transactionalId)
                                        .filter(id -> id.startsWith(site.name() + "."))
                                        .toList())
                        .all());
            };

            assertThatThrownBy(() -> publisher.send(check, new FilePublisher.Options(1, false), shutOut, () -> false))
                    .hasMessageContaining("from a file, without --again");
        }

        site.call("publish", file("events.jsonl", lines)).assertSuccess();
        assertViews(2);
    }

    @Test
    void aYearOfCountsInASmallHeapSurvivesAKillWithoutCountingTwice() throws IOException {
        site.createTopic(1);
        Path file = directory.resolve("year.csv");
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("entity,event,time,count\n");
            for (int row = 0; row < 60_000; row++) {
                String day = LocalDate.of(2023, 1, 1).plusDays(row % 365).toString();
                out.write(row % 7 + ",view," + day + "," + row + "\n");
                site.expected().add("entity", String.valueOf(row % 7), "view", day, row);
            }
        }
        // Under a quota, and with little in its buffer, sending takes about a minute of short transactions.
        throttle(site.name(), 50_000);
        TallyProcess slow = site.spawn(
                List.of("-Xmx48m"),
                "publish",
                file.toString(),
                "-X",
                "batch.size=256",
                "-X",
                "buffer.memory=2304",
                "-X",
                "client.id=" + site.name());
        site.await(() -> {
            assertThat(end(IsolationLevel.READ_COMMITTED))
                    .isPositive()
                    .isLessThan(end(IsolationLevel.READ_UNCOMMITTED));
        });
        slow.process().kill();

        assertThat(site.call("publish", file.toString()).assertSuccess().err()).contains("going on after record");
        site.catchUp();
        site.assertExact();
    }

    private void throttle(String clientId, double bytesASecond) {
        var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, clientId));
        var rate = new ClientQuotaAlteration.Op("producer_byte_rate", bytesASecond);
        try (Admin admin = site.kafka().admin()) {
            Topics.get(admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(rate))))
                    .all());
        }
    }

    private long end(IsolationLevel isolation) {
        TopicPartition partition = new TopicPartition(site.topic(), 0);
        try (Admin admin = site.kafka().admin()) {
            return Topics.get(
                            admin.listOffsets(Map.of(partition, OffsetSpec.latest()), new ListOffsetsOptions(isolation))
                                    .partitionResult(partition))
                    .offset();
        }
    }

    @Test
    void aFileCountsOnATopicOfBareAvroAndShowsInItsPreview() throws IOException {
        site.set("--wire", "avro-bare")
                .set("--schema", file("site.avsc", "\"string\""))
                .inZone("UTC");
        site.call("publish", file("events.jsonl", VIEW + VIEW)).assertSuccess();

        assertThat(site.call("preview", "--limit", "1", "--format", "csv")
                        .assertSuccess()
                        .out()
                        .lines()
                        .skip(1))
                .singleElement()
                .asString()
                .contains("@1,counted,entity,1,view,2024-03-01,1");
        assertViews(2);
    }

    @Test
    void aTopicThatWouldLoseOrRefuseRecordsIsNamedBeforeAnyIsSent() throws IOException {
        site.kafka().createTopic(site.topic(), 1, Map.of("cleanup.policy", "compact"));
        site.call("publish", file("events.jsonl", VIEW)).assertFailure(2, "compacted");

        String large = file("large.jsonl", VIEW + VIEW.replace("}", " ".repeat(2 << 20) + "}"));
        site.call("publish", large, "--topic", site.topic() + "-plain").assertFailure(1, "line 2", "max.message.bytes");
    }

    @Test
    void aDateUnderAnotherNameIsNotSilentlyTakenForToday() throws IOException {
        site.call("publish", file("year.csv", "entity,event,Date,count\n1,view,2023-01-01,5\n"))
                .assertFailure(2, "line 2", "time: Date");
        site.call("publish", file("later.csv", "entity,event,Date\n1,view,\n1,view,2023-01-01\n"))
                .assertFailure(2, "line 3", "time: Date");
    }

    @Test
    void anUnreachableKafkaGetsOneLine() throws IOException {
        String nowhere = "127.0.0.1:" + Ports.free();

        site.call(
                        "publish",
                        file("events.jsonl", VIEW),
                        "--kafka",
                        nowhere,
                        "-X",
                        "default.api.timeout.ms=300",
                        "-X",
                        "request.timeout.ms=300")
                .assertFailure(1, "Cannot reach Kafka", nowhere);
    }
}
