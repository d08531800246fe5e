package dev.tally.cli.command;

import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.Rows;
import dev.tally.cli.output.SafeText;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.publish.deadletter.DeadLetterInfo;
import dev.tally.publish.deadletter.DeadLetterQueue;
import dev.tally.publish.preview.TargetStore;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "dead-letters", description = "Shows the rejected records by reason, or replays them after a fix.")
public final class DeadLettersCommand extends TallyCommand {
    private static final int SHOWN_BYTES = 200;

    enum Action {
        SUMMARY,
        LIST,
        REPLAY
    }

    private record Group(long count, DeadLetterInfo example) {}

    @Parameters(
            paramLabel = "ACTION",
            arity = "0..1",
            description = "summary, list, or replay those that the mapping now accepts, each once. Default: summary")
    private Action action = Action.SUMMARY;

    @Option(names = "--reason", paramLabel = "REASON", description = "Only those rejected for this, such as bad-time.")
    private @Nullable String reason;

    @Mixin
    private FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        List<String> reasons = Arrays.stream(Rejection.Reason.values())
                .map(Rejection.Reason::label)
                .toList();
        if (reason != null && !reasons.contains(reason)) {
            throw new SettingException("--reason must be one of " + String.join(", ", reasons));
        }
        if (action == Action.REPLAY) {
            takeMappingFromKafka();
        }
        var queue = new DeadLetterQueue(settings().kafka(), letter -> reason == null || reason.equals(letter.reason()));
        switch (action) {
            case SUMMARY -> summarise(queue);
            case LIST -> list(queue);
            case REPLAY -> replay(queue);
        }
        return ExitCode.OK;
    }

    private void summarise(DeadLetterQueue queue) {
        Map<String, Group> groups = new TreeMap<>();
        queue.list((letter, value) -> groups.merge(
                letter.reason() + " " + letter.topic(),
                new Group(1, letter),
                (earlier, later) -> new Group(earlier.count() + 1, later.example())));
        try (Rows rows = format.open(out(), "reason", "topic", "count", "example")) {
            for (Group group : groups.values()) {
                DeadLetterInfo example = group.example();
                rows.add(example.reason(), example.topic(), group.count(), example.detail());
            }
        }
        if (groups.isEmpty()) {
            err().println("No dead letters are waiting.");
        }
    }

    private void list(DeadLetterQueue queue) {
        try (Rows rows = format.open(out(), "reason", "topic", "partition", "offset", "timestamp", "detail", "value")) {
            queue.list((letter, value) -> rows.add(
                    letter.reason(),
                    letter.topic(),
                    letter.first().partition().number(),
                    letter.first().offset(),
                    letter.timestamp() < 0 ? null : Instant.ofEpochMilli(letter.timestamp()),
                    letter.detail(),
                    new String(value, 0, Math.min(value.length, SHOWN_BYTES), StandardCharsets.UTF_8)));
        }
    }

    private void replay(DeadLetterQueue queue) {
        var store = TargetStore.of(
                settings().store(), TargetStore.layoutIn(settings().kafka()));
        var replay = queue.replay(
                store.decoder(new Decoders(settings().registry()), settings().mapping()));
        try (Rows rows = format.open(out(), "replayed", "left")) {
            rows.add(replay.sent(), replay.left());
        }
        Rejection example = replay.example();
        if (example != null) {
            out().flush();
            err().println(SafeText.forTerminal(
                    "Workers would still reject those left, such as for " + example.getMessage()));
        }
    }
}
