package dev.tally.it.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.TallyProcess;
import dev.tally.it.Waiting;
import dev.tally.local.ChildProcess;
import dev.tally.local.IamLoginStandIn;
import dev.tally.local.LocalKafka;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The launcher with Amazon's own jar for MSK's IAM login, against a broker that checks the signature. */
class KafkaPluginIT {
    private static final Path PLUGIN = Path.of("../local-services/target/aws-msk-iam-auth-all.jar");

    private final Path home = Scratch.directory("my tally");

    @Test
    void aJarInThePluginsFolderLogsInByIam() throws IOException {
        assumeTrue(Files.exists(PLUGIN), PLUGIN + " is missing: the Maven build fetches it");
        Files.copy(
                Path.of("src/release/tally"),
                Files.createDirectory(home.resolve("bin")).resolve("tally"));
        Files.createSymbolicLink(
                Files.createDirectory(home.resolve("lib")).resolve("tally.jar"), TallyProcess.JAR.toAbsolutePath());
        Map<String, String> broker = Map.of(
                "sasl.enabled.mechanisms",
                IamLoginStandIn.MECHANISM,
                "listener.name.sasl_plaintext.aws_msk_iam.sasl.jaas.config",
                IamLoginStandIn.class.getName() + " required;");
        try (LocalKafka kafka = LocalKafka.startSecure("SASL_PLAINTEXT", broker);
                Site site = new Site(kafka, Shared.redis().url()).createTopic(1).createReplayTopic()) {
            site.set("--shards", "2").set("--kafka", kafka.secureAddress());
            site.set(
                    "-X",
                    "security.protocol=SASL_PLAINTEXT",
                    "sasl.mechanism=AWS_MSK_IAM",
                    "sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;",
                    "sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler");
            site.send(200);
            site.sendRecords(List.of(new ProducerRecord<>(site.topic(), new byte[] {1})));

            catchUp(site, IamLoginStandIn.SECRET_KEY).assertFailure(2, "IAMClientCallbackHandler", "plugins folder");
            Files.copy(PLUGIN, Files.createDirectory(home.resolve("plugins")).resolve(PLUGIN.getFileName()));
            catchUp(site, "another-made-up-key").assertFailure(2, "Access denied");
            catchUp(site, IamLoginStandIn.SECRET_KEY).assertSuccess();

            site.assertExact();
            assertThat(site.deadLetters()).hasSize(1);
        }
    }

    private Result catchUp(Site site, String secretKey) {
        List<String> command = new ArrayList<>(List.of("bash", home + "/bin/tally"));
        command.addAll(site.args("run", "--until-caught-up"));
        Path out = home.resolve("out");
        Path err = home.resolve("err");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("TALLY_") || name.startsWith("AWS_"));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME", System.getProperty("java.home"),
                        "JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                        "XDG_CACHE_HOME", "/dev/null",
                        "AWS_EC2_METADATA_DISABLED", "true",
                        "AWS_CONFIG_FILE", home + "/none",
                        "AWS_SHARED_CREDENTIALS_FILE", home + "/none",
                        "AWS_REGION", "eu-west-1",
                        "AWS_ACCESS_KEY_ID", "made-up-key-id",
                        "AWS_SECRET_ACCESS_KEY", secretKey));
        try (ChildProcess process = ChildProcess.start(builder)) {
            return new Result(process.awaitExit(Waiting.LIMIT), ChildProcess.read(out), ChildProcess.read(err));
        }
    }
}
