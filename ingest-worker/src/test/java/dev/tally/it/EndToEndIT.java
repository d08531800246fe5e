package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndToEndIT {
    private static final int SINGLE_OBJECT_HEADER = 10;

    @AutoClose
    private final Site site = new Site();

    @Test
    void countsAShopsEventsWithTheJar(@TempDir Path directory) {
        List<SampleFiles.ShopEvent> events = SampleFiles.shopEvents();
        Path file = SampleFiles.writeJsonLines(directory.resolve("events.jsonl"), events);
        site.expect(events.stream()
                .map(event -> Event.of("" + event.entity(), event.event()).withTime(Instant.ofEpochMilli(event.time())))
                .toList());

        site.spawn("publish", file.toString()).await().assertSuccess();
        site.spawn("run", "--until-caught-up").await().assertSuccess();
        Counts counts = Counts.of(site.spawn("export", "--format", "jsonl")
                .await()
                .assertSuccess()
                .rows());

        counts.assertEqualTo(site.expected());
        assertThat(counts.total()).isEqualTo(events.size()).isPositive();
    }

    @Test
    void countsAvroAndJsonOnOneTopicAndGoesOnWhereItStopped() {
        site.createTopic(3).send(5_000);
        byte[] json = "{\"entity\": [7, \"x\"], \"event\": \"view\", \"count\": -3}".getBytes(UTF_8);
        long timestamp = Instant.parse("2024-02-29T23:59:59Z").toEpochMilli();
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), 0, timestamp, null, json)));
        site.expected().add("entity", "7", "view", "2024-02-29", -3).add("entity", "x", "view", "2024-02-29", -3);
        site.catchUp();
        site.assertExact();

        site.send(1_000);
        site.catchUp();
        site.assertExact();
        new Positions(site).awaitCommitted(6_001);
    }

    @Test
    void countsBareAvroWithItsSchema(@TempDir Path directory) throws IOException {
        Path schema = Files.writeString(directory.resolve("event.avsc"), EventAvro.SCHEMA.toString());
        site.createTopic(2).set("--wire", "avro-bare").set("--schema", schema.toString());
        List<Event> events = site.traffic().next(1_000);
        site.sendRecords(bare(events));
        site.expect(events);

        site.catchUp();
        site.assertExact();
    }

    @Test
    void aNewStoreThatCanReadNothingStopsAndCountsAllOnceTheSettingIsRight(@TempDir Path directory) throws IOException {
        List<Event> events = site.createTopic(2).traffic().next(200);
        site.sendRecords(bare(events));

        site.call("run", "--until-caught-up").assertFailure(2, "--wire");

        Path schema = Files.writeString(directory.resolve("event.avsc"), EventAvro.SCHEMA.toString());
        site.set("--wire", "avro-bare").set("--schema", schema.toString()).catchUp();
        site.expect(events);
        site.assertExact();
        assertThat(site.deadLetters()).isEmpty();
    }

    @Test
    void aNewStoreRejectsItsUnreadableFirstRecordsIfToldThatTheyAreBad() {
        site.sendRecords(bare(site.createTopic(1).traffic().next(20)));

        site.call("run", "--until-caught-up", "--reject-unreadable").assertSuccess();

        assertThat(site.deadLetters()).hasSize(20);
        site.assertExact();
    }

    @Test
    void daysBeginInTheStoresZoneWhichLaterCallsNeedNotName() {
        site.createTopic(1).inZone("Asia/Kathmandu");
        site.send(List.of(viewAt("2024-05-01T18:14:59Z"), viewAt("2024-05-01T18:15:00Z")));
        site.catchUp();

        site.set("--zone").send(List.of(viewAt("2024-05-01T18:15:01Z")));
        site.catchUp();

        site.counts()
                .assertEqualTo(new Counts()
                        .add("entity", "1", "view", "2024-05-01", 1)
                        .add("entity", "1", "view", "2024-05-02", 2));
        site.call("run", "--until-caught-up", "--zone", "UTC").assertFailure(2, "Asia/Kathmandu", "UTC");
    }

    @Test
    void startAtLatestSkipsWhatIsThereButOnlyInANewStore() {
        site.createTopic(2).set("--start", "latest");
        site.sendRecords(site.traffic().next(500).stream()
                .map(event -> site.record(null, event))
                .toList());
        site.catchUp();

        site.send(300);
        site.catchUp();
        site.assertExact();
    }

    @Test
    void startOnADateGoesByKafkasTimestampsInTheStoresZone() {
        site.createTopic(2).inZone("Asia/Tokyo").set("--start", "2024-05-02");
        Instant midnight = LocalDate.of(2024, 5, 2).atStartOfDay().toInstant(ZoneOffset.ofHours(9));
        site.sendRecords(List.of(
                stamped(0, midnight.minusMillis(1)),
                stamped(0, midnight),
                stamped(0, midnight.plusSeconds(1)),
                stamped(1, midnight.minusSeconds(60))));

        site.catchUp();
        site.counts().assertEqualTo(new Counts().add("entity", "1", "view", "2024-05-02", 2));
    }

    private List<ProducerRecord<byte[], byte[]>> bare(List<Event> events) {
        return events.stream()
                .map(EventAvro::encode)
                .map(bytes -> Arrays.copyOfRange(bytes, SINGLE_OBJECT_HEADER, bytes.length))
                .map(body -> new ProducerRecord<byte[], byte[]>(site.topic(), body))
                .toList();
    }

    private ProducerRecord<byte[], byte[]> stamped(int partition, Instant time) {
        byte[] value = EventAvro.encode(Event.of("1", "view"));
        return new ProducerRecord<>(site.topic(), partition, time.toEpochMilli(), null, value);
    }

    private static Event viewAt(String time) {
        return Event.of("1", "view").withTime(Instant.parse(time));
    }
}
