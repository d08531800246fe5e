package dev.tally.publish;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.Counts;
import dev.tally.it.SampleFiles;
import dev.tally.it.SampleFiles.Edit;
import dev.tally.it.SampleFiles.ShopEvent;
import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as sites export them, counted through configuration alone. */
class SampleFilesIT {
    @AutoClose
    private final Site site = new Site().inZone("UTC");

    @TempDir
    private Path directory;

    private final Counts expected = new Counts();

    /** Compares every counter, both as preview foretells it and as the store holds it. */
    private void assertCounted(Path file, String rules) throws IOException {
        Path config =
                Files.writeString(directory.resolve("tally.yaml"), "topics: {" + site.topic() + ": " + rules + "}");
        site.set("--config", config.toString());
        Counts previewed = new Counts();
        for (JsonNode row : site.call("preview", file.toString(), "--format", "jsonl")
                .assertSuccess()
                .rows()) {
            if (row.get("result").asText().equals("counted")) {
                previewed.add(
                        row.get("kind").asText(),
                        row.get("entity").asText(),
                        row.get("event").asText(),
                        row.get("period").asText(),
                        row.get("count").asLong());
            }
        }
        site.call("publish", file.toString(), "--partitions", "2").assertSuccess();
        site.catchUp();

        assertThat(expected.total()).isPositive();
        previewed.assertEqualTo(expected);
        site.counts().assertEqualTo(expected);
    }

    private void expectShopEvents() {
        for (ShopEvent event : SampleFiles.shopEvents()) {
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(event.time()), ZoneOffset.UTC);
            expected.add("entity", "" + event.entity(), event.event(), day.toString(), 1);
        }
    }

    @Test
    void tallysOwnEvents() throws IOException {
        expectShopEvents();

        assertCounted(SampleFiles.writeJsonLines(directory.resolve("events.jsonl"), SampleFiles.shopEvents()), "{}");
    }

    @Test
    void visitsThatEachHoldAListOfEvents() throws IOException {
        expectShopEvents();

        assertCounted(
                SampleFiles.writeJsonLines(directory.resolve("visits.jsonl"), SampleFiles.visits()),
                "{entity: 'actions[].article', event: 'actions[].type', time: 'actions[].millis'}");
    }

    @Test
    void impressionsInCsvWithAnUnnamedColumnAndMicroseconds() throws IOException {
        ZoneId zone = ZoneId.of("Asia/Tokyo");
        site.inZone(zone.getId());
        var format = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSxxx", Locale.ROOT)
                .withZone(ZoneOffset.UTC);
        Random random = new Random(3);
        StringBuilder csv = new StringBuilder(",timestamp,item_id,click\n");
        Instant time = Instant.parse("2019-11-24T00:00:00Z");
        for (int row = 0; row < 10_000; row++) {
            time = time.plus(random.nextLong(Duration.ofMinutes(2).toNanos() / 1000), ChronoUnit.MICROS);
            String item = "" + random.nextInt(30);
            int clicks = random.nextInt(100) == 0 ? 1 : 0;
            csv.append(row + "," + format.format(time) + "," + item + "," + clicks + "\n");
            String day = LocalDate.ofInstant(time, zone).toString();
            expected.add("entity", item, "impression", day, 1).add("entity", item, "click", day, clicks);
        }

        assertCounted(Files.writeString(directory.resolve("impressions.csv"), csv), """
                {entity: item_id, time: timestamp,
                 counters: [{event: {const: impression}}, {event: {const: click}, where: {click: 1}}]}""");
    }

    @Test
    void gzippedEditsUnderThreeKinds() throws IOException {
        List<Edit> edits = SampleFiles.edits();
        for (Edit edit : edits) {
            expected.add("page", edit.page(), "edit", SampleFiles.EDITS_DAY, 1)
                    .add("user", edit.user(), "edit", SampleFiles.EDITS_DAY, 1)
                    .add("channel", edit.channel(), "edit", SampleFiles.EDITS_DAY, 1);
        }

        assertCounted(SampleFiles.writeJsonLines(directory.resolve("edits.jsonl.gz"), edits), """
                {event: {const: edit},
                 counters: [{kind: page, entity: page}, {kind: user, entity: user}, {kind: channel, entity: channel}]}""");
    }

    @Test
    void anAvroContainerFromBefore1970() throws IOException {
        Schema schema = SchemaBuilder.record("Reading")
                .fields()
                .requiredString("station")
                .requiredLong("time")
                .endRecord();
        Path file = directory.resolve("readings.avro");
        try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
            writer.create(schema, file.toFile());
            for (int index = 0; index < 7; index++) {
                String station = "0042-" + index % 2;
                Instant time = Instant.parse("1949-12-31T06:00:00Z").plus(Duration.ofHours(6L * index));
                writer.append(new GenericRecordBuilder(schema)
                        .set("station", station)
                        .set("time", time.toEpochMilli())
                        .build());
                expected.add(
                        "entity",
                        station,
                        "reading",
                        LocalDate.ofInstant(time, ZoneOffset.UTC).toString(),
                        1);
            }
        }

        assertCounted(file, "{entity: station, event: {const: reading}}");
    }
}
