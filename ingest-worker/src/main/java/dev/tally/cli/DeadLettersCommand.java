package dev.tally.cli;

import dev.tally.decode.Decoders;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.publish.DeadLetterOffice;
import dev.tally.publish.Letter;
import dev.tally.publish.TargetStore;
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
final class DeadLettersCommand extends TallyCommand {
    private static final int SHOWN_BYTES = 200;

    enum Action {
        SUMMARY,
        LIST,
        REPLAY
    }

    private record Group(long count, Letter example) {}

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
        var office =
                new DeadLetterOffice(settings().kafka(), letter -> reason == null || reason.equals(letter.reason()));
        switch (action) {
            case SUMMARY -> summarise(office);
            case LIST -> list(office);
            case REPLAY -> replay(office);
        }
        return ExitCode.OK;
    }

    private void summarise(DeadLetterOffice office) {
        Map<String, Group> groups = new TreeMap<>();
        office.list((letter, value) -> groups.merge(
                letter.reason() + " " + letter.topic(),
                new Group(1, letter),
                (earlier, later) -> new Group(earlier.count() + 1, later.example())));
        try (Rows rows = format.open(out(), "reason", "topic", "count", "example")) {
            for (Group group : groups.values()) {
                Letter example = group.example();
                rows.add(example.reason(), example.topic(), group.count(), example.detail());
            }
        }
        if (groups.isEmpty()) {
            err().println("No dead letters are waiting.");
        }
    }

    private void list(DeadLetterOffice office) {
        try (Rows rows = format.open(out(), "reason", "topic", "partition", "offset", "timestamp", "detail", "value")) {
            office.list((letter, value) -> rows.add(
                    letter.reason(),
                    letter.topic(),
                    letter.first().partition().number(),
                    letter.first().offset(),
                    letter.timestamp() < 0 ? null : Instant.ofEpochMilli(letter.timestamp()),
                    letter.detail(),
                    new String(value, 0, Math.min(value.length, SHOWN_BYTES), StandardCharsets.UTF_8)));
        }
    }

    private void replay(DeadLetterOffice office) {
        var store = TargetStore.of(
                settings().store(), TargetStore.layoutIn(settings().kafka()));
        var replay = office.replay(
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
