package dev.tally.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A process that takes signals and does not outlive this JVM, even if the JVM is killed. */
public final class ChildProcess implements AutoCloseable {
    /** The launcher of the JVM that runs this code. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    // Reads a line if the child ends first, and the end of its input if this JVM does.
    private static final String WATCHDOG = "trap '' INT TERM HUP; read -r _ || kill -KILL \"$0\"";
    private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();

    private final Process process;

    private ChildProcess(Process process) {
        this.process = process;
    }

    /** Starts a command with both of its outputs appended to a log. */
    public static ChildProcess start(List<String> command, Path log) {
        return start(
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile())));
    }

    public static ChildProcess start(ProcessBuilder builder) {
        try {
            ChildProcess child = new ChildProcess(builder.start());
            RUNNING.add(child);
            Process watchdog = new ProcessBuilder("sh", "-c", WATCHDOG, Long.toString(child.pid()))
                    .redirectError(Redirect.DISCARD)
                    .start();
            var unused = child.process.onExit().thenRun(() -> {
                RUNNING.remove(child);
                watchdog.toHandle().destroyForcibly();
            });
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The text of a log that a process may still be writing. */
    public static String read(Path log) {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void killAll() {
        RUNNING.forEach(ChildProcess::kill);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public OutputStream input() {
        return process.getOutputStream();
    }

    /** Sends SIGKILL, and waits for the end. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM. */
    public void requestStop() {
        process.destroy();
    }

    /** Sends SIGTERM, and gives the exit status. */
    public int terminate() {
        requestStop();
        return awaitExit(Duration.ofMinutes(1));
    }

    /** Sends SIGSTOP. */
    public void pause() {
        signal("STOP");
    }

    /** Sends SIGCONT. */
    public void resume() {
        signal("CONT");
    }

    /** Gives the exit status, or kills the process and throws if it runs past the limit. */
    public int awaitExit(Duration limit) {
        Process ended = process.onExit()
                .completeOnTimeout(process, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (ended.isAlive()) {
            kill();
            throw new IllegalStateException("process " + pid() + " still ran after " + limit.toSeconds() + " s");
        }
        return ended.exitValue();
    }

    private void signal(String name) {
        try {
            if (!isAlive()
                    || new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid())
                                    .start()
                                    .onExit()
                                    .join()
                                    .exitValue()
                            != 0) {
                throw new IllegalStateException("process " + pid() + " has ended, and cannot take SIG" + name);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }
}
