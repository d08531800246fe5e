package dev.tally.cli.command;

import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.Rows;
import dev.tally.cli.output.SafeText;
import dev.tally.config.Amounts;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import dev.tally.publish.deadletter.DeadLetterInfo;
import dev.tally.publish.deadletter.DeadLetterQueue;
import dev.tally.publish.deadletter.DeadLetterRemoval;
import dev.tally.publish.preview.TargetStore;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dead-letters",
        description = "Shows the rejected records by reason, replays them after a fix, or discards them.")
public final class DeadLettersCommand extends TallyCommand {
    private static final int SHOWN_BYTES = 200;

    enum Action {
        SUMMARY,
        LIST,
        REPLAY,
        DISCARD,
        RETAIN
    }

    private record Group(long count, DeadLetterInfo example) {}

    @Parameters(
            paramLabel = "ACTION",
            arity = "0..1",
            description =
                    "summary; list; replay those that the mapping now accepts, each once; discard; or retain --for a time. Default: summary")
    private Action action = Action.SUMMARY;

    @Option(names = "--reason", paramLabel = "REASON", description = "Only those rejected for this, such as bad-time.")
    private @Nullable String reason;

    @Option(names = "--for", paramLabel = "TIME", description = "How long retain keeps them, such as 30d; or ever.")
    private @Nullable String retention;

    @Mixin
    private Confirmation confirmation = new Confirmation();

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
        if (action == Action.RETAIN ? retention == null || reason != null : retention != null) {
            throw new SettingException(
                    "a retention holds for all dead letters, and is set as in `tally dead-letters retain --for 30d`");
        }
        if (action == Action.REPLAY) {
            takeMappingFromKafka();
        }
        Predicate<DeadLetterInfo> chosen = letter -> reason == null || reason.equals(letter.reason());
        var queue = new DeadLetterQueue(settings().kafka(), chosen);
        switch (action) {
            case SUMMARY -> summarise(queue);
            case LIST -> list(queue);
            case REPLAY -> replay(queue);
            case DISCARD -> discard(new DeadLetterRemoval(settings().kafka(), chosen));
            case RETAIN -> retain(Objects.requireNonNull(retention));
        }
        return ExitCode.OK;
    }

    private void discard(DeadLetterRemoval removal) {
        confirmation.ask(
                this,
                "This discards " + removal.waiting() + " waiting dead letter(s), which can then never be replayed.");
        long marked = removal.discard();
        err().println(
                        "Discarded."
                                + (marked == 0
                                        ? ""
                                        : " Kafka holds " + marked
                                                + " of them until the letters before them are replayed or discarded and you discard again, or until they expire."));
    }

    private void retain(String time) {
        Optional<Duration> age = Amounts.time(time).filter(given -> given.toHours() > 0);
        if (age.isPresent()) {
            confirmation.ask(
                    this,
                    "Kafka will delete dead letters " + time
                            + " after they were written, also those that are waiting.");
        } else if (!time.equals("ever")) {
            throw new SettingException("--for must be an hour or more, such as 12h or 30d; or ever");
        }
        DeadLetterRemoval.setRetention(settings().kafka(), age);
        err().println("Dead letters are now kept for " + time + ".");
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
