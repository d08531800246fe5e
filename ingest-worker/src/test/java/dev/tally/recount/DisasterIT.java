package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.archive.Archives;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.local.LocalCluster;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Redis is gone, and Kafka has deleted records that the last backup lacks. */
class DisasterIT {
    private static final String DAY = "2024-03-01";

    @AutoClose
    private final Site site = new Site().createTopic(3);

    @TempDir
    private Path directory;

    private void mapEntityFrom(String fields) throws IOException {
        String rules = "topics: {" + site.topic() + ": {entity: [" + fields + "]}}";
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), rules).toString());
    }

    private void sendWithIdIn(String field) {
        String json = "{\"%s\": \"by-%s\", \"event\": \"view\", \"time\": \"%s\"}".formatted(field, field, DAY);
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), json.getBytes(UTF_8))));
    }

    private void ingest() {
        site.send(2_000);
        site.catchUp();
    }

    @Test
    void aBackupAndTheArchiveBringBackEveryCounterOnACluster() throws IOException {
        String place = site.placeIn(Shared.s3());
        try (LocalRedis lost = LocalRedis.start()) {
            site.set("--redis", lost.url());
            sendWithIdIn("listing");
            ingest();
            mapEntityFrom("entity, listing");
            ingest();
            site.call("backup", place).assertSuccess();

            // One original lies before the backup, so only its copy can count. The other will be counted afresh.
            sendWithIdIn("advert");
            ingest();
            mapEntityFrom("entity, listing, advert");
            site.call("dead-letters", "replay").assertSuccess();
            ingest();
            site.expected().add("entity", "by-listing", "view", DAY, 1).add("entity", "by-advert", "view", DAY, 1);
            site.assertExact();
            site.call("archive", place, "--until-caught-up").assertSuccess();
        }
        Archives.trim(site, site.topic());
        Archives.trim(site, site.name() + ".replay");
        site.send(1_000);

        try (LocalCluster cluster = LocalCluster.start(3, 0)) {
            site.set("--redis", cluster.url());
            site.call("restore", place).assertSuccess();
            assertThat(site.call("offsets").assertSuccess().out()).contains("gap");

            site.call("rebuild", place).assertSuccess();
            site.assertExact();

            ingest();
            site.assertExact();
            site.call("verify", place).assertSuccess();
        }
    }
}
