package dev.tally.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChildProcessTest {
    /** Starts a child, pauses it, prints its id and waits. */
    static final class Parent {
        public static void main(String[] args) {
            ChildProcess child = ChildProcess.start(
                    List.of("sleep", "120"), Scratch.directory("child").resolve("log"));
            child.pause();
            System.out.println(child.pid());
            child.awaitExit(Duration.ofMinutes(2));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void evenAPausedChildEndsWithItsParent(boolean killed, @TempDir Path directory) throws IOException {
        Path log = Files.createFile(directory.resolve("log"));
        String classPath = System.getProperty("java.class.path");
        List<String> command =
                List.of(ChildProcess.JAVA, "-Djava.io.tmpdir=" + directory, "-cp", classPath, Parent.class.getName());
        try (ChildProcess parent = ChildProcess.start(command, log)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> ChildProcess.read(log).endsWith("\n"));
            ProcessHandle child = ProcessHandle.of(
                            Long.parseLong(ChildProcess.read(log).strip()))
                    .orElseThrow();
            assertThat(child.info().command()).isPresent();

            if (killed) {
                parent.kill();
            } else {
                parent.terminate();
            }

            // An orphan may stay listed until it is reaped, but without a command.
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> child.info().command().isEmpty());
        }
    }
}
