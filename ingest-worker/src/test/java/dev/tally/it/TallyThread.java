package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.tally.cli.Main;
import dev.tally.cli.command.StopSignal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.SubstituteLoggerFactory;

/** Tally inside the test's JVM: far cheaper than a process, but it takes no signals. */
public final class TallyThread implements Tally {
    // Inherited, so that each call gets the log lines of the threads that it starts.
    private static final ThreadLocal<ByteArrayOutputStream> LOG = new InheritableThreadLocal<>();

    static {
        // While another thread sets logging up, SLF4J hands out stand-ins.
        while (LoggerFactory.getILoggerFactory() instanceof SubstituteLoggerFactory) {
            LockSupport.parkNanos(1_000_000);
        }
        Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        AppenderBase<ILoggingEvent> toCaller = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                if (LOG.get() != null) {
                    LOG.get().writeBytes((event.getLevel() + " " + event.getFormattedMessage() + "\n").getBytes(UTF_8));
                }
            }
        };
        toCaller.setContext(root.getLoggerContext());
        toCaller.start();
        root.addAppender(toCaller);
    }

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final StopSignal stop = new StopSignal();
    private final CompletableFuture<Integer> exit;
    private Thread thread;

    public TallyThread(List<String> args, Map<String, String> environment, byte[] input) {
        exit = CompletableFuture.supplyAsync(
                () -> {
                    LOG.set(err);
                    return Main.run(
                            args.toArray(String[]::new), environment, new ByteArrayInputStream(input), out, err, stop);
                },
                call -> {
                    thread = new Thread(call, "tally " + args.get(0));
                    thread.start();
                });
    }

    /** Runs a call with exactly these arguments to its end. */
    public static Result call(String... args) {
        return new TallyThread(List.of(args), Map.of(), new byte[0]).await();
    }

    /** Ends the wait of {@code --drain}, once that has begun. */
    public void cutDrainShort() {
        thread.interrupt();
    }

    @Override
    public boolean isRunning() {
        return !exit.isDone();
    }

    @Override
    public String log() {
        return err.toString(UTF_8);
    }

    @Override
    public Result await() {
        Integer code = exit.copy()
                .completeOnTimeout(null, Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (code == null) {
            stop.request();
            throw new AssertionError("tally did not end:\n" + log());
        }
        return new Result(code, out.toString(UTF_8), log());
    }

    @Override
    public Result stop() {
        stop.request();
        return await();
    }

    @Override
    public void close() {
        stop();
    }
}
