package dev.tally.cli.command;

import dev.tally.config.Settings;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaLog;
import dev.tally.place.Place;
import dev.tally.redis.Redis;
import dev.tally.worker.StoredMappings;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What every command is given. It returns its exit code, or throws a TallyException. */
public abstract class TallyCommand implements Callable<Integer> {
    public record Context(
            Settings settings,
            Map<String, String> environment,
            InputStream in,
            PrintWriter out,
            PrintWriter err,
            StopSignal stop) {}

    private @Nullable Context context;

    public final void bind(Context context) {
        this.context = context;
    }

    protected final Settings settings() {
        return context().settings();
    }

    /** Settings that give no mapping take the store's. A Redis that is down is left for the command to report. */
    final void takeMappingFrom(Redis redis) {
        try {
            settings()
                    .completeFrom(() -> StoredMappings.inRedis(
                            redis, settings().store(), settings().kafka()));
        } catch (UnavailableException e) {
            LoggerFactory.getLogger(TallyCommand.class).debug("The store's mapping is unknown", e);
        }
    }

    /** For commands that run without Redis. */
    final void takeMappingFromKafka() {
        settings().completeFrom(() -> StoredMappings.inKafka(settings().kafka()));
    }

    /** Over the store's topics, unless the settings name some. */
    protected final KafkaLog openLogOfStore(Redis redis) {
        takeMappingFrom(redis);
        return new KafkaLog(settings().kafka());
    }

    /** A directory or {@code s3://…}, for the caller to close. */
    final Place openPlace(String text) {
        return Place.open(text, context().environment());
    }

    public final InputStream in() {
        return context().in();
    }

    /** For results. It is buffered, and a failed write ends the command. */
    public final PrintWriter out() {
        return context().out();
    }

    /** For messages and progress. */
    protected final PrintWriter err() {
        return context().err();
    }

    /** From this call on, SIGTERM waits for the command to return and the process takes its exit code. */
    final StopSignal stopSignal() {
        context().stop().markHandled();
        return context().stop();
    }

    private Context context() {
        return Objects.requireNonNull(context);
    }
}
