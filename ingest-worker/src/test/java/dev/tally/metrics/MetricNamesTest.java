package dev.tally.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricNamesTest {
    private static final List<String> EXPORTED = Arrays.stream(MetricFamily.values())
            .map(family -> "tally_" + family.key() + (family.type == MetricFamily.Type.COUNTER ? "_total" : ""))
            .toList();

    @Test
    void theManualListsEveryMetric() throws IOException {
        assertThat(namesIn(Path.of("../docs/reference/monitoring.md"), "(?m)^\\| `(tally_\\w+)`"))
                .containsExactlyInAnyOrderElementsOf(EXPORTED);
    }

    @Test
    void noPageOrDeploymentFileNamesAnother() throws IOException {
        try (Stream<Path> docs = Files.walk(Path.of("../docs"));
                Stream<Path> docker = Files.walk(Path.of("../docker"))) {
            for (Path file : Stream.concat(docs, docker)
                    .filter(path -> path.toString().matches(".*\\.(md|ya?ml|json)"))
                    .toList()) {
                assertThat(namesIn(file, "\\b(tally_\\w+)")).as("%s", file).isSubsetOf(EXPORTED);
            }
        }
    }

    private static List<String> namesIn(Path file, String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
