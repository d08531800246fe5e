package dev.tally.benchmarks.commands;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What is timed: a line of shell, a plain one to set beside it, and the job that must have run before. */
enum TimedCommand {
    START_UP(null, "tally --version", "java -version"),
    PREVIEW(null, "tally preview events.jsonl --limit 20", "head -20 events.jsonl"),
    PUBLISH(null, "tally publish events.jsonl", "kcat -b $TALLY_KAFKA -t $PLAIN_TOPIC -P -z lz4 -l events.jsonl"),
    RUN(PUBLISH, "tally run --until-caught-up", Plain.READ_TOPIC),
    STATUS(RUN, "tally status", Plain.ASK_KAFKA),
    OFFSETS(RUN, "tally offsets", Plain.ASK_KAFKA),
    DEAD_LETTERS(RUN, "tally dead-letters", "kcat -b $TALLY_KAFKA -t $TALLY_NAME.dead " + Plain.TO_THE_END),
    QUERY(RUN, "tally query $LISTING --last 60d", "redis-cli -p $PORT PING"),
    EXPORT(RUN, "tally export --format csv", Plain.READ_REDIS),
    TOP(RUN, "tally top --event view --last 60d", Plain.READ_REDIS),
    BACKUP(RUN, "tally backup place", Plain.READ_REDIS),
    RESTORE(BACKUP, "tally restore place --redis $SPARE_REDIS", "redis-cli -e -p $PORT DEBUG RELOAD"),
    ARCHIVE(PUBLISH, "tally archive place --until-caught-up", Plain.READ_TOPIC + " | gzip -1"),
    REBUILD(ARCHIVE, "tally rebuild place --redis $SPARE_REDIS --name $TALLY_NAME-rebuilt", Plain.READ_TOPIC),
    VERIFY(RUN, "tally verify", Plain.READ_TOPIC),
    RUN_UNIQUES(
            PUBLISH,
            "echo \"topics: {$TALLY_TOPIC: {uniques: [view]}}\" >uniques.yaml;"
                    + " tally run --until-caught-up --config uniques.yaml --name $TALLY_NAME-uniques",
            Plain.READ_TOPIC),
    /** These are servers, which {@link Endpoints} times. */
    SERVE(RUN, "", ""),
    SERVE_VISITORS(RUN_UNIQUES, "", ""),
    COLLECT(null, "", "");

    private static final class Plain {
        // Without the shorter wait, kcat idles for half a second at the end of a topic.
        static final String TO_THE_END = "-C -e -q -X fetch.wait.max.ms=10 -X queued.min.messages=10000000";
        static final String READ_TOPIC = "kcat -b $TALLY_KAFKA -t $TALLY_TOPIC " + TO_THE_END;
        static final String ASK_KAFKA = "kcat -b $TALLY_KAFKA -t $TALLY_TOPIC -L";
        static final String READ_REDIS = "redis-cli -p $PORT --rdb dump.rdb";
    }

    final @Nullable TimedCommand after;
    final String line;
    final String baseline;

    TimedCommand(@Nullable TimedCommand after, String line, String baseline) {
        this.after = after;
        this.line = line;
        this.baseline = baseline;
    }

    boolean isServer() {
        return line.isEmpty();
    }

    /** Whether it is short and changes nothing, so that it can be timed several times. */
    boolean repeats() {
        return switch (this) {
            case START_UP, PREVIEW, STATUS, OFFSETS, DEAD_LETTERS, QUERY -> true;
            default -> false;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
