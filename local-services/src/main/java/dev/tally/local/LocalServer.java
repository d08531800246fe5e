package dev.tally.local;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;

/** A server as a child process or in a container. Only the first can be killed, paused and restarted. */
public abstract class LocalServer implements AutoCloseable {
    private final int port;
    private final Path directory;
    private final List<String> command;
    private final @Nullable GenericContainer<?> container;
    private volatile @Nullable ChildProcess process;

    LocalServer(int port, Path directory, List<String> command) {
        this.port = port;
        this.directory = directory;
        this.command = command;
        this.container = null;
    }

    LocalServer(GenericContainer<?> started) {
        this.port = started.getFirstMappedPort();
        this.directory = Scratch.directory("container");
        this.command = List.of();
        this.container = started;
    }

    /** Whether a process that has just been launched takes requests. */
    abstract boolean isReady();

    public int port() {
        return port;
    }

    /** HOST:PORT. */
    public String address() {
        return Ports.HOST + ":" + port;
    }

    /** Where the server keeps its data, which survives a restart. */
    public Path directory() {
        requireProcess();
        return directory;
    }

    public String log() {
        return container == null ? ChildProcess.read(logFile()) : container.getLogs();
    }

    public ChildProcess process() {
        requireProcess();
        ChildProcess current = process;
        if (current == null) {
            throw new IllegalStateException(this + " has not been started");
        }
        return current;
    }

    /** SIGKILL. */
    public void kill() {
        process().kill();
    }

    /** SIGTERM: a clean shutdown. */
    public void stop() {
        process().terminate();
    }

    /** SIGSTOP. */
    public void pause() {
        process().pause();
    }

    /** SIGCONT. */
    public void resume() {
        process().resume();
    }

    /** Kills the server if it runs, and starts it again on the same port and data. */
    public void restart() {
        kill();
        launch();
        awaitReady();
    }

    final void launch() {
        process = ChildProcess.start(command, logFile());
    }

    final void awaitReady() {
        Wait.until(this + " is ready", () -> {
            if (!process().isAlive()) {
                throw new IllegalStateException(this + " ended at its start:\n" + log());
            }
            return isReady();
        });
    }

    private void requireProcess() {
        if (container != null) {
            throw Containers.needsProcess("control of a server's process");
        }
    }

    private Path logFile() {
        return directory.resolve("server.log");
    }

    @Override
    public void close() {
        if (container == null) {
            kill();
        } else {
            container.stop();
        }
        Scratch.delete(directory);
    }

    @Override
    public String toString() {
        return getClass().getSimpleName() + " " + address();
    }
}
