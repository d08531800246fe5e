package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.it.TallyThread;
import dev.tally.it.Waiting;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MetricsIT {
    @AutoClose
    final Site site = new Site().createTopic(2).set("--shards", "8");

    @Test
    void outcomesAddUpToTheRecordsReadOverPrometheusAndJmx() throws IOException, JMException {
        Event view = Event.of("1", "view").withTime(Instant.now());
        site.send(List.of(view, view, view.withId("twice")));
        site.sendRecords(List.of(
                site.record(null, view.withId("twice")),
                site.record(null, view.withTime(Instant.now().minus(Duration.ofDays(200)))),
                new ProducerRecord<>(site.topic(), new byte[] {1}, null),
                new ProducerRecord<>(site.topic(), "{\"event\": \"view\"}".getBytes(UTF_8))));
        Served worker = Served.start(site, "run", "--retention", "2");

        site.await(() -> assertThat(worker.sum("tally_records_read_total")).isEqualTo(7));
        site.await(() -> assertThat(worker.values("tally_lag_records")).containsExactly(0.0, 0.0, 0.0));
        site.await(() -> assertThat(worker.sum("tally_lag_seconds")).isZero());
        assertThat(worker.sum("tally_records_total")).isEqualTo(7);
        assertThat(worker.sum("tally_records_total", "outcome=counted")).isEqualTo(3);
        for (String outcome : List.of("duplicate", "expired", "filtered", "rejected")) {
            assertThat(worker.sum("tally_records_total", "outcome=" + outcome))
                    .as(outcome)
                    .isEqualTo(1);
        }
        assertThat(worker.sum("tally_rejected_records_total", "reason=missing-field"))
                .isEqualTo(1);
        assertThat(worker.sum("tally_flush_seconds_sum")).isPositive();
        site.await(() -> assertThat(worker.sum("tally_redis_memory_used_bytes")).isPositive());
        site.await(() -> assertThat(worker.sum("tally_bottleneck")).isZero());
        site.assertExact();

        MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
        String store = "tally:store=" + site.name();
        assertThat(jmx.getAttribute(new ObjectName(store + ",name=records,outcome=counted"), "Count"))
                .isEqualTo(3L);
        assertThat(jmx.getAttribute(
                        new ObjectName(store + ",name=lag_records,partition=1,topic=" + site.topic()), "Value"))
                .isEqualTo(0.0);
        String text = worker.http().get("/metrics").body();
        assertThat(worker.tally().stop().err().lines())
                .as("a quiet log")
                .hasSizeLessThanOrEqualTo(4)
                .allMatch(line -> line.startsWith("INFO"));
        assertThat(jmx.queryNames(new ObjectName(store + ",*"), null)).isEmpty();
        Programs.run(new ProcessBuilder(Programs.need("promtool"), "check", "metrics"), text);
    }

    @Test
    void theOverviewShowsNoFalseLagOnceTheLastWorkerHasLeft() {
        Served worker = Served.start(site, "run", "--drain", "15s");
        site.await(
                () -> assertThat(worker.http().get("/v1/status").at("/workers")).isEqualTo("1"));
        site.send(20);
        site.awaitExact();
        var stopping = CompletableFuture.supplyAsync(worker.tally()::stop, task -> new Thread(task).start());
        var status = Waiting.patiently()
                .until(
                        () -> worker.http().get("/v1/status"),
                        got -> got.at("/workers").equals("0"));
        assertThat(status.at("/verdict/message")).contains("Counts are current");

        site.await(() -> assertThat(worker.http().get("/health/ready").body()).contains("stopping"));
        ((TallyThread) worker.tally()).cutDrainShort();
        stopping.join().assertSuccess();
    }

    @Test
    void logsCanBeJson() throws IOException {
        Tally worker = site.spawn("run", "--log-format", "json", "--until-caught-up");
        List<String> lines = worker.await().assertSuccess().err().lines().toList();
        assertThat(lines).anyMatch(line -> line.contains("Caught up"));
        for (String line : lines) {
            JsonNode entry = new ObjectMapper().readTree(line);
            assertThat(entry.fieldNames()).toIterable().containsExactly("time", "level", "logger", "message");
            assertThat(Instant.parse(entry.get("time").asText())).isBefore(Instant.now());
        }
    }
}
