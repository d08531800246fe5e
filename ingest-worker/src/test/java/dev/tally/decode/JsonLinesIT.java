package dev.tally.decode;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gzipped batches of lines, as a log shipper sends and resends them. */
class JsonLinesIT {
    private static final String DAY = "2024-03-01";

    @AutoClose
    private final Site site = new Site().createTopic(1).createReplayTopic().set("--shards", "4");

    private void send(String lastLine, int... ids) throws IOException {
        String lines = IntStream.of(ids)
                .mapToObj(id -> "{'id': " + id + ", 'entity': " + id + ", 'event': 'view', 'time': '" + DAY + "'}\n")
                .collect(joining());
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), ShippedRecordsTest.gzip(lines + lastLine))));
    }

    private void expect(int... ids) {
        IntStream.of(ids).forEach(id -> site.expected().add("entity", String.valueOf(id), "view", DAY, 1));
    }

    @Test
    void eachLineCountsOnceHoweverItIsBatchedAgainAndABadBatchOnceItIsReplayed(@TempDir Path directory)
            throws IOException {
        send("", 1, 2, 2, 3);
        send("", 3, 4, 1, 5);
        site.catchUp();
        send("", 4);
        send("", 5, 6);
        send("{'id': 9, 'entity': 9, 'time': '" + DAY + "'}", 7, 8);
        site.catchUp();
        expect(1, 2, 3, 4, 5, 6);
        site.assertExact();
        assertThat(site.call("dead-letters").assertSuccess().out()).contains("line 3: no event");

        String rules = "{event: [event, {const: view}]}";
        Path config = Files.writeString(directory.resolve("tally.yaml"), "topics: {'*': " + rules + "}");
        site.set("--config", config.toString()).call("dead-letters", "replay").assertSuccess();
        site.catchUp();
        expect(7, 8, 9);
        site.assertExact();
        site.call("verify").assertSuccess();
    }

    @Test
    void eachLineTakesOnePlaceInTheDuplicateWindowAlsoAfterARestart() throws IOException {
        site.set("--duplicate-window", "4");
        send("", 1, 2, 3);
        send("", 1, 4);
        site.catchUp();
        send("", 2, 4);
        site.catchUp();

        expect(1, 2, 3, 4, 2);
        site.assertExact();
        site.call("verify").assertSuccess();
    }
}
