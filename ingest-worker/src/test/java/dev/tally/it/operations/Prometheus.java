package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Client;
import dev.tally.local.ChildProcess;
import dev.tally.local.Ports;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real Prometheus that scrapes one worker, with the shipped rules but seconds in place of their minutes. */
final class Prometheus implements AutoCloseable {
    private final Client http = new Client(Ports.free());
    private final ChildProcess process;

    Prometheus(Path folder, Served worker) throws IOException {
        Files.writeString(
                folder.resolve("alerts.yml"),
                Files.readString(Programs.DOCKER.resolve("prometheus/alerts.yml"))
                        .replace("(tally_lag_seconds) > 60", "(tally_lag_seconds) > 2")
                        .replace("for: 2m", "for: 1s"));
        Path config = Files.writeString(
                folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: [alerts.yml]
                scrape_configs: [{job_name: tally, static_configs: [{targets: ["127.0.0.1:%d"]}]}]
                """.formatted(worker.http().port()));
        process = ChildProcess.start(
                List.of(
                        Programs.need("prometheus"),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=127.0.0.1:" + http.port()),
                folder.resolve("log"));
    }

    JsonNode query(String expression) {
        Client.Got got = http.get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8));
        assertThat(got.status()).as("%s: %s", expression, got.body()).isEqualTo(200);
        return got.json().at("/data/result");
    }

    List<String> firing() {
        return query("ALERTS{alertstate='firing'}").findValuesAsText("alertname");
    }

    @Override
    public void close() {
        process.close();
    }
}
