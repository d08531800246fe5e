package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tally.config.Flags;
import dev.tally.config.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What can be checked of docker/ without a Docker engine. */
class DeploymentIT {
    private static final String TOKEN = "0123456789abcdef";
    private static final YAMLMapper YAML = new YAMLMapper();

    @Test
    void promtoolAcceptsTheConfigurationAndTheRulesPassTheirTests() throws IOException {
        String promtool = Programs.need("promtool");
        ProcessBuilder inFolder = new ProcessBuilder()
                .directory(Programs.DOCKER.resolve("prometheus").toFile());
        assertThat(Programs.run(inFolder.command(promtool, "check", "config", "prometheus.yml"), ""))
                .contains("rules found");
        assertThat(Programs.run(inFolder.command(promtool, "test", "rules", "alerts-test.yml"), ""))
                .contains("SUCCESS");
    }

    @Test
    void theComposeFileIsValidAndPublishesOnlyToLoopback() throws IOException {
        List<String> command = new ArrayList<>(Programs.find("docker-compose")
                .map(List::of)
                .orElseGet(() -> List.of(Programs.need("docker"), "compose")));
        command.addAll(List.of("-f", Programs.DOCKER.resolve("compose.yaml").toString(), "config"));
        ProcessBuilder compose = new ProcessBuilder(command);
        compose.environment().put("TALLY_TOKEN", TOKEN);
        JsonNode services = YAML.readTree(Programs.run(compose, "")).get("services");

        assertThat(services.findValues("ports"))
                .isNotEmpty()
                .allSatisfy(ports -> assertThat(ports)
                        .allSatisfy(port -> assertThat(port.toString()).contains("127.0.0.1")));
        assertAccepted(services.at("/worker/environment"));
    }

    @Test
    void theKubernetesExampleHasValidSettings() throws IOException {
        assertAccepted(
                YAML.readTree(Programs.DOCKER.resolve("kubernetes/tally.yaml").toFile())
                        .get("data"));
    }

    private static void assertAccepted(JsonNode variables) {
        Map<String, String> environment = new HashMap<>(Map.of("TALLY_TOKEN", TOKEN));
        variables
                .properties()
                .forEach(variable ->
                        environment.put(variable.getKey(), variable.getValue().asText()));
        assertThat(Settings.strayVariables(environment)).isEmpty();
        assertThat(new Settings(new Flags(Map.of(), List.of()), environment)
                        .http()
                        .orElseThrow()
                        .port())
                .isEqualTo(8080);
    }
}
