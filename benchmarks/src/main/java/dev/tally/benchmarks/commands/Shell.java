package dev.tally.benchmarks.commands;

import dev.tally.local.ChildProcess;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Runs lines of Bash in a directory, under GNU time. Their results are thrown away. */
record Shell(Path directory, Map<String, String> variables) {
    private static final Duration LIMIT = Duration.ofMinutes(30);

    Timing time(String line) throws IOException {
        Path memory = directory.resolve("peak-kb");
        Path log = directory.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                        "time", "-f", "%M", "-o", memory.toString(), "bash", "-o", "pipefail", "-c", line)
                .directory(directory.toFile())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(log.toFile());
        builder.environment().keySet().removeIf(variable -> variable.startsWith("TALLY_"));
        builder.environment().putAll(variables);

        long start = System.nanoTime();
        int status = ChildProcess.start(builder).awaitExit(LIMIT);
        double seconds = Timing.secondsSince(start);
        if (status != 0) {
            throw new IllegalStateException(line + " ended with status " + status + ":\n" + ChildProcess.read(log));
        }
        return new Timing(seconds, Long.parseLong(Files.readString(memory).strip()) / 1024.0);
    }
}
