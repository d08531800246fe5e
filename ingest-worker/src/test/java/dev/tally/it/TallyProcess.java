package dev.tally.it;

import dev.tally.local.ChildProcess;
import dev.tally.local.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Tally as users run it: {@code java -jar tally.jar}. */
public final class TallyProcess implements Tally {
    public static final Path JAR = Path.of(System.getProperty("tally.jar", "target/tally.jar"));

    private static final List<String> QUICK_JVM =
            List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");

    private final Path directory = Scratch.directory("tally");
    private final Path out = directory.resolve("out");
    private final Path err = directory.resolve("err");
    private final ChildProcess process;

    public TallyProcess(List<String> jvmOptions, List<String> args, Map<String, String> environment) {
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA, "-Djava.io.tmpdir=" + directory));
        command.addAll(QUICK_JVM);
        command.addAll(jvmOptions);
        command.addAll(List.of("-jar", JAR.toString()));
        command.addAll(args);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("TALLY_"));
        builder.environment().putAll(environment);
        process = ChildProcess.start(builder);
    }

    /** For SIGKILL, SIGSTOP and SIGCONT. */
    public ChildProcess process() {
        return process;
    }

    @Override
    public boolean isRunning() {
        return process.isAlive();
    }

    @Override
    public String log() {
        return ChildProcess.read(err);
    }

    @Override
    public Result await() {
        try {
            return new Result(process.awaitExit(Waiting.LIMIT), ChildProcess.read(out), log());
        } catch (IllegalStateException e) {
            throw new AssertionError("tally did not end:\n" + log(), e);
        }
    }

    @Override
    public Result stop() {
        process.terminate();
        return await();
    }

    @Override
    public void close() {
        process.kill();
    }
}
