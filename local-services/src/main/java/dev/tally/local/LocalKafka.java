package dev.tally.local;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;

/** One real Kafka broker, which is its own KRaft controller. */
public final class LocalKafka extends LocalServer {
    /** Starts quickly and stays small. A benchmark should pass its own options, for the optimising compiler. */
    private static final List<String> QUICK_JVM = List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private static final String STARTED = "Kafka Server started";

    private final @Nullable String secureAddress;
    private int starts;

    private LocalKafka(int port, Path directory, List<String> command, @Nullable String secureAddress) {
        super(port, directory, command);
        this.secureAddress = secureAddress;
    }

    private LocalKafka(GenericContainer<?> container) {
        super(container);
        this.secureAddress = null;
    }

    public static LocalKafka start() {
        return start(Map.of());
    }

    /** With broker settings beyond, or in place of, those in broker.properties. */
    public static LocalKafka start(Map<String, String> config) {
        return start(config, QUICK_JVM);
    }

    public static LocalKafka start(Map<String, String> config, List<String> jvmOptions) {
        return Containers.requested()
                ? new LocalKafka(Containers.kafka(withDefaults(config)))
                : startProcess(withDefaults(config), jvmOptions, null);
    }

    /** With a second listener, named after its protocol: SSL, SASL_PLAINTEXT or SASL_SSL. */
    public static LocalKafka startSecure(String protocol, Map<String, String> config, String... jvmOptions) {
        if (Containers.requested()) {
            throw Containers.needsProcess("a secure listener");
        }
        return startProcess(
                withDefaults(config),
                Stream.concat(QUICK_JVM.stream(), Stream.of(jvmOptions)).toList(),
                protocol);
    }

    /** Another broker of this one's cluster, for the caller to close first. */
    public LocalKafka startSecondBroker() throws IOException, ExecutionException, InterruptedException {
        if (Containers.requested()) {
            throw Containers.needsProcess("a second broker");
        }
        ConfigResource first = new ConfigResource(ConfigResource.Type.BROKER, "1");
        try (Admin admin = admin()) {
            // Storage that is formatted already keeps its cluster id.
            Path data = Scratch.directory("kafka-data");
            Files.writeString(
                    data.resolve("meta.properties"),
                    "version=1\nnode.id=2\ncluster.id=%s\ndirectory.id=%s\n"
                            .formatted(admin.describeCluster().clusterId().get(), Uuid.randomUuid()));
            Config config = Objects.requireNonNull(
                    admin.describeConfigs(List.of(first)).all().get().get(first));
            return start(Map.of(
                    "process.roles", "broker",
                    "node.id", "2",
                    "log.dirs", data.toString(),
                    "controller.quorum.voters",
                            config.get("controller.quorum.voters").value(),
                    "controller.listener.names", "QUORUM",
                    "listener.security.protocol.map", "QUORUM:PLAINTEXT,CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT"));
        }
    }

    /** HOST:PORT of the listener that {@link #startSecure} added. */
    public String secureAddress() {
        return Objects.requireNonNull(secureAddress, "this broker has no secure listener");
    }

    /** A new client on the plain listener, for the caller to close. */
    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address(), "enable.metrics.push", false));
    }

    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Returns once every partition has its leader, and no deleted topic of that name answers in its place. */
    public void createTopic(String name, int partitions, Map<String, String> config) {
        try (Admin admin = admin()) {
            Uuid id = admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)))
                    .topicId(name)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            Wait.until(
                    name + " is known to the broker",
                    () -> holds(
                            admin.describeTopics(List.of(name)).allTopicNames(),
                            topics -> topics.values().stream()
                                    .allMatch(topic -> topic.topicId().equals(id))));
            Map<TopicPartition, OffsetSpec> ends = IntStream.range(0, partitions)
                    .boxed()
                    .collect(Collectors.toMap(p -> new TopicPartition(name, p), p -> OffsetSpec.latest()));
            Wait.until(
                    name + " has leaders",
                    () -> holds(
                            admin.listOffsets(ends).all(),
                            offsets -> offsets.values().stream().allMatch(end -> end.offset() == 0)));
        }
    }

    private static <T> boolean holds(KafkaFuture<T> reply, Predicate<T> condition) {
        return reply.toCompletionStage()
                .thenApply(condition::test)
                .exceptionally(notYet -> false)
                .toCompletableFuture()
                .join();
    }

    @Override
    boolean isReady() {
        int logged = (int) log().lines().filter(line -> line.contains(STARTED)).count();
        boolean ready = logged > starts;
        starts = logged;
        return ready;
    }

    private static LocalKafka startProcess(
            Map<String, String> config, List<String> jvmOptions, @Nullable String secureProtocol) {
        Path directory = Scratch.directory("kafka");
        Path data = directory.resolve(config.getOrDefault("log.dirs", "data"));
        int port = Ports.free();
        String controller = Ports.HOST + ":" + Ports.free();
        String secure = secureProtocol == null ? null : Ports.HOST + ":" + Ports.free();
        String listeners = "PLAINTEXT://" + Ports.HOST + ":" + port
                + (secure == null ? "" : "," + secureProtocol + "://" + secure);

        Properties properties = new Properties();
        properties.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                "1@" + controller,
                "listeners",
                listeners + ",CONTROLLER://" + controller,
                "advertised.listeners",
                listeners,
                "listener.security.protocol.map",
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
                "log.dirs",
                data.toString()));
        properties.putAll(config);
        Path file = directory.resolve("server.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }

        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA, "-XX:-UsePerfData"));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + directory,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
                "-cp",
                ServerJars.classPath(),
                "dev.tally.local.BrokerMain",
                file.toString(),
                data.toString()));
        LocalKafka kafka = new LocalKafka(port, directory, command, secure);
        kafka.launch();
        kafka.awaitReady();
        return kafka;
    }

    private static Map<String, String> withDefaults(Map<String, String> config) {
        Properties defaults = new Properties();
        try (InputStream in = resource("broker.properties")) {
            defaults.load(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> all = new HashMap<>();
        defaults.forEach((key, value) -> all.put(key.toString(), value.toString()));
        all.putAll(config);
        return all;
    }

    private static InputStream resource(String name) {
        return Objects.requireNonNull(LocalKafka.class.getResourceAsStream(name), name + " is made by the Maven build");
    }
}
