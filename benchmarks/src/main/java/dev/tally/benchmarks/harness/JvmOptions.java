package dev.tally.benchmarks.harness;

import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How contenders are started. */
public final class JvmOptions {
    @Option(names = "--jvm", paramLabel = "FLAG", description = "A JVM flag for every contender.")
    List<String> common = new ArrayList<>();

    @Option(names = "--tally-jvm", paramLabel = "FLAG", description = "A JVM flag for Tally alone.")
    List<String> tallyJvm = new ArrayList<>();

    @Option(names = "--tally-arg", paramLabel = "ARG", description = "One more argument for tally run.")
    List<String> tallyArguments = new ArrayList<>();

    @Option(names = "--jar", description = "The tally.jar to measure.")
    Path jar = Path.of("ingest-worker/target/tally.jar");

    private List<String> launcher = List.of();

    public Path jar() {
        return jar;
    }

    /** Tally then seldom takes Redis's core from it, as if each had a machine of its own. */
    public void runTallyAtLowestPriority() {
        launcher = List.of("nice", "-n", "19");
    }

    /** {@code tally run} with default settings, apart from addresses, names and the extra arguments. */
    public Jvm tally(String heap, Broker broker, LocalRedis redis, String name, String topic, List<String> extra) {
        return tally(heap, broker, redis, name, topic, Ports.free(), extra);
    }

    public Jvm tally(
            String heap, Broker broker, LocalRedis redis, String name, String topic, int httpPort, List<String> extra) {
        List<String> arguments = shared(heap);
        arguments.addAll(tallyJvm);
        arguments.addAll(List.of("-jar", jar.toString(), "run", "--kafka", broker.address(), "--redis", redis.url()));
        arguments.addAll(List.of("--name", name, "--topic", topic, "--http", Ports.HOST + ":" + httpPort));
        arguments.addAll(extra);
        arguments.addAll(tallyArguments);
        return new Jvm(launcher, arguments);
    }

    /** {@code tally recount} of a store, with its own topics. */
    public Jvm recount(String heap, Broker broker, LocalRedis redis, String name, List<String> extra) {
        List<String> arguments = shared(heap);
        arguments.addAll(tallyJvm);
        arguments.addAll(List.of(
                "-jar",
                jar.toString(),
                "recount",
                "--kafka",
                broker.address(),
                "--redis",
                redis.url(),
                "--name",
                name));
        arguments.addAll(extra);
        return new Jvm(arguments);
    }

    /** {@code tally export} of every counter, as JSON lines. */
    public Jvm export(LocalRedis redis, String name) {
        return new Jvm(
                List.of("-jar", jar.toString(), "export", "--redis", redis.url(), "--name", name, "--format", "jsonl"));
    }

    public Jvm peer(String heap, Class<?> main, String... mainArguments) {
        List<String> arguments = shared(heap);
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        arguments.addAll(List.of(mainArguments));
        return new Jvm(arguments);
    }

    private List<String> shared(String heap) {
        List<String> arguments = new ArrayList<>(List.of("-Xmx" + heap));
        arguments.addAll(common);
        return arguments;
    }
}
