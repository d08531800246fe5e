package dev.tally.local;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.opentest4j.TestAbortedException;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.kafka.KafkaContainer;

/** Kafka and Redis through Testcontainers. */
final class Containers {
    private static final String SETTING = "TEST_CONTAINERS";
    private static final String KAFKA_IMAGE = "apache/kafka:4.4.0";
    private static final String REDIS_IMAGE = "redis:7.0";
    private static final int KAFKA_PORT = 9092;
    private static final int REDIS_PORT = 6379;

    private Containers() {}

    static boolean requested() {
        return "true".equals(System.getenv(SETTING));
    }

    /** JUnit reports this as a skipped test, with the reason. */
    static RuntimeException needsProcess(String what) {
        return new TestAbortedException(
                what + " needs a local process, not a container: unset " + SETTING + " and put redis-server on PATH");
    }

    static GenericContainer<?> kafka(Map<String, String> config) {
        KafkaContainer kafka = new KafkaContainer(KAFKA_IMAGE);
        config.forEach((key, value) ->
                kafka.addEnv("KAFKA_" + key.toUpperCase(Locale.ROOT).replace('.', '_'), value));
        return startOnLoopback(kafka, KAFKA_PORT);
    }

    static GenericContainer<?> redis(List<String> options) {
        if (!DockerClientFactory.instance().isDockerAvailable()) {
            throw new IllegalStateException("Redis needs redis-server or valkey-server on PATH, or a Docker engine");
        }
        GenericContainer<?> redis = new GenericContainer<>(REDIS_IMAGE);
        redis.setCommand(options.toArray(String[]::new));
        redis.addExposedPort(REDIS_PORT);
        return startOnLoopback(redis, REDIS_PORT);
    }

    private static GenericContainer<?> startOnLoopback(GenericContainer<?> container, int port) {
        container.withCreateContainerCmdModifier(command -> Objects.requireNonNull(command.getHostConfig())
                .withPortBindings(new PortBinding(Binding.bindIp(Ports.HOST), ExposedPort.tcp(port))));
        container.start();
        return container;
    }
}
