package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class JarIT {
    private static final List<String> LEFT_OUT = List.of(
            "kafka/Kafka",
            "kafka/server/",
            "scala/",
            "org/apache/kafka/controller/",
            "org/apache/kafka/streams/",
            "org/apache/flink/",
            "org/rocksdb/",
            "dev/tally/local/",
            "dev/tally/it/",
            "org/testcontainers/",
            "com/github/dockerjava/",
            "org/junit/",
            "org/opentest4j/",
            "org/assertj/",
            "org/awaitility/",
            "net/jqwik/",
            "com/tngtech/",
            "org/openjdk/jmh/");

    @Test
    void holdsNoBrokerPeerOrTestLibrary() throws IOException {
        try (ZipFile jar = new ZipFile(TallyProcess.JAR.toFile())) {
            List<String> names = jar.stream().map(ZipEntry::getName).toList();
            assertThat(names).contains("dev/tally/cli/Main.class", "redis/clients/jedis/Jedis.class");
            assertThat(LEFT_OUT).noneMatch(prefix -> names.stream().anyMatch(name -> name.startsWith(prefix)));
        }
    }

    @Test
    void runsOnItsOwn() {
        Result version = new TallyProcess(List.of(), List.of("--version"), Map.of()).await();
        assertThat(version.assertSuccess().out()).matches("tally \\d\\S+\\R");
        assertThat(version.err()).isEmpty();
    }
}
