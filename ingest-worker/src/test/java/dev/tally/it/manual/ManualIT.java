package dev.tally.it.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tally.it.Topics;
import dev.tally.it.Waiting;
import dev.tally.local.LocalKafka;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Pages use the default names, so they take turns on a broker of their own. */
@Execution(ExecutionMode.SAME_THREAD)
class ManualIT {
    @AutoClose
    private static LocalKafka kafka;

    @TempDir
    private Path directory;

    @BeforeAll
    static void startKafka() {
        kafka = LocalKafka.start(Map.of("broker.session.timeout.ms", "600000"));
        // The first question about a group makes the offsets topic, which can outlast a command's patience.
        try (Admin admin = kafka.admin()) {
            Topics.get(admin.listConsumerGroupOffsets("first").partitionsToOffsetAndMetadata());
        }
    }

    static List<ManualPage> pages() throws IOException {
        String chosen = System.getProperty("manual.pages", "");
        return ManualPage.all().stream()
                .filter(page -> page.toString().matches(".*(" + chosen.replace(',', '|') + ").*"))
                .filter(page -> !page.examples().isEmpty())
                .toList();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    void theExamplesRunAndPrintWhatThePageShows(ManualPage page) throws IOException {
        if (page.examples().stream().anyMatch(example -> example.code().contains("redis-cli"))) {
            Process lookUp = new ProcessBuilder("bash", "-c", "command -v redis-cli").start();
            assumeTrue(lookUp.onExit().join().exitValue() == 0, "redis-cli is not on PATH");
        }
        run(page);
    }

    @Test
    void otherOutputFails() {
        assertThatThrownBy(() -> run(readme("```console\n$ echo 12\n13\n```\n")))
                .hasMessageContaining("but the page shows");
    }

    @Test
    void aFailingCommandFails() {
        assertThatThrownBy(() -> run(readme("```sh\ntally publish absent.csv | cat\ntrue\n```\n")))
                .hasMessageContaining("exit code");
    }

    @Test
    void anUnknownFlagFailsInABlockThatIsNotRun() {
        assertThatThrownBy(() -> run(readme("<!-- not run: needs S3 -->\n```sh\ntally backup place --kep 3\n```\n")))
                .hasMessageContaining("Unknown option");
    }

    private static ManualPage readme(String text) {
        return new ManualPage(ManualPage.ROOT.resolve("README.md"), text);
    }

    private void run(ManualPage page) throws IOException {
        emptyKafka();
        try (LocalRedis redis = LocalRedis.start();
                ExampleShell shell = new ExampleShell(directory, kafka.address(), redis.address())) {
            shell.run(page.examples());
        }
    }

    private static void emptyKafka() {
        try (Admin admin = kafka.admin()) {
            Waiting.patiently().ignoreExceptions().untilAsserted(() -> {
                List<String> groups = Topics.get(admin.listGroups().all()).stream()
                        .map(GroupListing::groupId)
                        .toList();
                Topics.get(admin.deleteConsumerGroups(groups).all());
                Topics.get(admin.deleteTopics(Topics.get(admin.listTopics().names()))
                        .all());
                assertThat(Topics.get(admin.listTopics().names())).isEmpty();
            });
        }
    }
}
