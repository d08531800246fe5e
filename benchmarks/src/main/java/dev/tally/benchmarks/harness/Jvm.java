package dev.tally.benchmarks.harness;

import dev.tally.local.ChildProcess;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A contender's process, and what it has used. */
public final class Jvm implements AutoCloseable {
    private static final Pattern PEAK_RESIDENT_KB = Pattern.compile("VmHWM:\\s+(\\d+) kB");
    private static final Pattern HEAP_AFTER_GC_MB = Pattern.compile("Pause (?:Young|Full).*->(\\d+)M");

    private final Path directory = Scratch.directory("jvm");
    private final ChildProcess process;
    private double cpuSeconds;
    private long peakResidentKb;

    public Jvm(List<String> arguments) {
        this(List.of(), arguments);
    }

    /** @param launcher a command that replaces itself by the JVM */
    Jvm(List<String> launcher, List<String> arguments) {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(
                ChildProcess.JAVA,
                "-Xlog:gc:file=" + directory.resolve("gc.log"),
                "-Djava.io.tmpdir=" + directory,
                "-XX:+ExitOnOutOfMemoryError"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output.log").toFile());
        builder.environment().keySet().removeIf(variable -> variable.startsWith("TALLY_"));
        process = ChildProcess.start(builder);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Reads the gauges, which keep their last values once the process has gone. */
    public Jvm sample() {
        ProcessHandle.of(process.pid())
                .flatMap(handle -> handle.info().totalCpuDuration())
                .ifPresent(cpu -> cpuSeconds = Math.max(cpuSeconds, cpu.toNanos() / 1e9));
        peakResidentKb =
                Math.max(peakResidentKb, greatest(PEAK_RESIDENT_KB, Path.of("/proc/" + process.pid(), "status")));
        return this;
    }

    public double cpuSeconds() {
        return cpuSeconds;
    }

    /** 0 on a system without /proc. */
    public double peakResidentMb() {
        return peakResidentKb / 1024.0;
    }

    /** The most that any collection left on the heap. */
    public double peakHeapMb() {
        return (double) greatest(HEAP_AFTER_GC_MB, directory.resolve("gc.log"));
    }

    public void awaitSuccess() {
        int status = process.awaitExit(Duration.ofMinutes(1));
        if (status != 0) {
            throw failure("ended with status " + status);
        }
    }

    /** By SIGTERM, which lets a flight recording be written. */
    public void stop() {
        process.terminate();
    }

    public IllegalStateException failure(String what) {
        return new IllegalStateException("The contender " + what + ". Its output:\n" + output());
    }

    public String output() {
        return ChildProcess.read(directory.resolve("output.log"));
    }

    private static long greatest(Pattern number, Path file) {
        try {
            return number.matcher(Files.readString(file))
                    .results()
                    .mapToLong(match -> Long.parseLong(match.group(1)))
                    .max()
                    .orElse(0);
        } catch (IOException gone) {
            return 0;
        }
    }

    @Override
    public void close() {
        process.close();
        Scratch.delete(directory);
    }
}
