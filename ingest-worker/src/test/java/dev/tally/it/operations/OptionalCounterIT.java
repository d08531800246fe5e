package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OptionalCounterIT {
    @AutoClose
    private final Site site = new Site().createTopic(2).set("--shards", "4");

    @Test
    void itsFaultsShowInTheMetricsAndRejectNothing(@TempDir Path directory) throws IOException {
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), """
                topics:
                  %s:
                    counters:
                      - {kind: agency, entity: {expr: "'a' + record.agency"}, optional: true}
                      - {kind: listing, entity: listing}
                """.formatted(site.topic()))
                        .toString());
        site.sendRecords(IntStream.range(0, 300)
                .mapToObj(i -> "{\"listing\": 1, \"event\": \"view\", \"time\": \"2024-03-01\""
                        + (i % 3 == 0 ? "}" : ", \"agency\": 7}"))
                .map(json -> new ProducerRecord<byte[], byte[]>(site.topic(), json.getBytes(UTF_8)))
                .toList());
        site.expected().add("listing", "1", "view", "2024-03-01", 300);
        site.expected().add("agency", "a7", "view", "2024-03-01", 200);

        Served worker = Served.start(site, "run");

        site.await(() -> assertThat(worker.sum("tally_optional_faults_total", "reason=bad-expression"))
                .isEqualTo(100));
        site.awaitExact();
        assertThat(site.deadLetters()).isEmpty();
    }
}
