package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Programs on PATH, which scripts/test installs. */
final class Programs {
    static final Path DOCKER = Path.of("../docker").toAbsolutePath().normalize();

    private Programs() {}

    static Optional<String> find(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst();
    }

    /** Skips the test if the program is absent. */
    static String need(String name) {
        return find(name).orElseGet(() -> abort(name + " is not on PATH"));
    }

    /** Returns its output, and fails unless it exits 0. */
    static String run(ProcessBuilder command, String input) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue())
                .as("%s:%n%s", command.command(), output)
                .isZero();
        return output;
    }
}
