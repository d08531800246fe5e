package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.it.Counts;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** JSON records of people and robots, some of them late, with an independent count for each recount. */
final class RobotSite {
    static final int PARTITIONS = 2;
    static final String HUMANS_ONLY = "0";

    private record Hit(Instant arrived, Instant time, String id, String event, boolean robot) {}

    final LocalDate today = LocalDate.now(ZoneOffset.UTC);
    private final Site site;
    private final Path directory;
    private final Random random = new Random(1);
    private final List<Hit> hits = new ArrayList<>();

    /** How many days an event may be late. */
    int lateDays = 45;

    RobotSite(Site site, Path directory) {
        this.site = site;
        this.directory = directory;
    }

    String config(String name, String head, String... rules) throws IOException {
        String text = head + "topics:\n  " + site.topic() + ":\n    event: event\n    time: time\n    "
                + String.join("\n    ", rules) + "\n";
        return Files.writeString(directory.resolve(name + ".yaml"), text, UTF_8).toString();
    }

    String countingAll() throws IOException {
        return config("all", "", "entity: id");
    }

    String withoutRobots() throws IOException {
        return config("humans", "", "entity: id", "if: \"record.agent != 'robot'\"");
    }

    /** Records that arrived at the start of each of these days. */
    void sendDays(int firstDaysAgo, int lastDaysAgo) {
        for (int ago = firstDaysAgo; ago >= lastDaysAgo; ago--) {
            send(today.minusDays(ago).atStartOfDay(ZoneOffset.UTC).toInstant(), 100);
        }
    }

    void sendNow(int count) {
        send(Instant.ofEpochMilli(System.currentTimeMillis()), count);
    }

    private synchronized void send(Instant arrived, int count) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String id = String.valueOf(random.nextInt(1 + random.nextInt(300)) / 3);
            Instant time = random.nextInt(5) == 0
                    ? arrived.minus(Duration.ofHours(random.nextInt(1 + 24 * lateDays)))
                    : arrived;
            Hit hit = new Hit(
                    arrived,
                    time,
                    id,
                    random.nextBoolean() ? "view" : "click",
                    !id.equals(HUMANS_ONLY) && random.nextInt(3) == 0);
            String agent = hit.robot ? "robot" : "human";
            String json = "{\"id\":\"%s\",\"event\":\"%s\",\"time\":\"%s\",\"agent\":\"%s\",\"who\":\"%s\"}"
                    .formatted(id, hit.event, time, agent, agent + random.nextInt(500));
            records.add(new ProducerRecord<>(
                    site.topic(), i % PARTITIONS, arrived.toEpochMilli(), null, json.getBytes(UTF_8)));
            hits.add(hit);
        }
        site.sendRecords(records);
    }

    void deleteRecords() {
        Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            all.put(new TopicPartition(site.topic(), partition), RecordsToDelete.beforeOffset(-1));
        }
        try (Admin admin = site.kafka().admin()) {
            Topics.get(admin.deleteRecords(all).all());
        }
    }

    Counts expected(LocalDate since) {
        return expected(since, ZoneOffset.UTC, id -> id);
    }

    /** Without the robots in the records that may hold events from that date on, or with all if it is null. */
    synchronized Counts expected(LocalDate since, ZoneId zone, UnaryOperator<String> entity) {
        Counts counts = new Counts();
        for (Hit hit : hits) {
            boolean recounted = since != null
                    && !LocalDate.ofInstant(hit.arrived, ZoneOffset.UTC).isBefore(since.minusDays(1));
            if (!(hit.robot && recounted)) {
                counts.add(
                        "entity",
                        entity.apply(hit.id),
                        hit.event,
                        LocalDate.ofInstant(hit.time, zone).toString(),
                        1);
            }
        }
        return counts;
    }
}
