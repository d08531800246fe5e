package dev.tally.cli.command;

import dev.tally.cli.option.DateOptions;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.OptionalColumns;
import dev.tally.cli.output.Rows;
import dev.tally.cli.output.SafeText;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.fault.TallyException;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaLog;
import dev.tally.place.Place;
import dev.tally.query.counts.Query;
import dev.tally.query.question.DateRange;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.Timeline;
import dev.tally.recount.CounterDifference;
import dev.tally.recount.RecordStorage;
import dev.tally.recount.SketchDifference;
import dev.tally.recount.Verifier;
import dev.tally.redis.Redis;
import dev.tally.store.format.SketchName;
import dev.tally.store.read.StoreReader;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Recounts a range of days, and lists each counter or sketch that differs.")
public final class VerifyCommand extends TallyCommand {
    @Parameters(arity = "0..1", paramLabel = "PLACE", description = "An archive, for days that Kafka no longer holds.")
    private @Nullable String place;

    @Mixin
    private DateOptions span = new DateOptions();

    @Mixin
    private FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        RequestedDates dates = span.dates();
        try (Place archive = place == null ? null : openPlace(place);
                Redis redis = new Redis(settings().redis());
                KafkaLog kafka = openLogOfStore(redis)) {
            Shards shards = Shards.open(redis, settings().store());
            RecordStorage records =
                    new RecordStorage(settings().kafka(), archive, settings().registry());
            Verifier verifier =
                    new Verifier(shards, new StoreReader(redis, settings().store()), kafka, records);
            Periods periods = shards.layout().periods();
            Granularity step = periods.resolution() == Resolution.HOUR ? Granularity.HOUR : Granularity.DAY;
            Timeline asked = new Query.Filter(null, List.of(), dates, step, false)
                    .on(periods, Instant.now())
                    .timeline();

            StoreSnapshot snapshot = verifier.snapshot();
            DateRange days = new DateRange(
                    firstDay(verifier, snapshot, asked), asked.range().to());
            Verifier.Result result = verifier.verify(days.from(), days.to());
            Verifier.SketchResult visitors = verifier.verifySketches(days.from(), days.to());
            show(result.differences(), visitors.differences(), asked);
            if (result.differing() > 0 || visitors.differing() > 0) {
                explain(snapshot);
                throw new TallyException(
                        Stream.of(result.differing() > 0 ? summary(result, days) : "", summary(visitors))
                                .filter(part -> !part.isEmpty())
                                .collect(Collectors.joining("; ")));
            }
            err().println("Every counter of " + result.entities() + (result.entities() == 1 ? " entity" : " entities")
                    + " is right " + describe(days) + ".");
            if (visitors.sketches() > 0) {
                err().println("So is every sketch of visitors: " + visitors.sketches() + " in all.");
            }
            return ExitCode.OK;
        }
    }

    private LocalDate firstDay(Verifier verifier, StoreSnapshot snapshot, Timeline asked) {
        DateRange range = asked.range();
        LocalDate kept =
                Verifier.firstKeptDay(snapshot).filter(range.from()::isBefore).orElse(range.from());
        if (kept.isAfter(range.to())) {
            throw new TallyException("retention has removed the counters before " + kept);
        }
        LocalDate whole =
                verifier.firstWholeDay(snapshot).filter(kept::isBefore).orElse(kept);
        boolean askedForMore = !range.from().equals(DateRange.ALL.from()) && whole.isAfter(kept);
        boolean leavesNothing = whole.isAfter(kept)
                && (whole.isAfter(range.to())
                        || whole.isAfter(LocalDate.now(asked.periods().zone())));
        if (askedForMore || leavesNothing) {
            throw new TallyException(
                    "the records no longer reach back that far: the first day that can be recounted is " + whole
                            + (place == null ? ". Name an archive for earlier ones" : ""));
        }
        return whole;
    }

    private void show(List<CounterDifference> differences, List<SketchDifference> sketches, Timeline timeline) {
        if (differences.isEmpty() && sketches.isEmpty()) {
            return;
        }
        List<String> columns =
                List.of("kind", "entity", "event", "split", "period", "stored", "recounted", "shard", "measure");
        Set<String> hidden = new HashSet<>(sketches.isEmpty() ? Set.of("measure") : Set.of());
        if (differences.stream().allMatch(wrong -> wrong.series().splits().isEmpty())) {
            hidden.add("split");
        }
        try (Rows rows = new OptionalColumns(format, out(), columns, hidden)) {
            for (CounterDifference wrong : differences) {
                rows.add(
                        wrong.series().kind(),
                        wrong.entity().isEmpty() ? null : wrong.entity(),
                        wrong.series().event(),
                        wrong.series().splitsLabel(),
                        timeline.label(wrong.period()),
                        wrong.stored(),
                        wrong.recounted(),
                        (long) wrong.shard(),
                        "count");
            }
            for (SketchDifference wrong : sketches) {
                SketchName name = wrong.name();
                rows.add(
                        name.series().kind(),
                        name.entity().isEmpty() ? null : name.entity(),
                        name.series().event(),
                        name.series().splitsLabel(),
                        name.period(),
                        wrong.stored(),
                        wrong.recounted(),
                        (long) wrong.shard(),
                        "visitors");
            }
        }
        out().flush();
    }

    /** Names what is known to make a recount differ. */
    private void explain(StoreSnapshot snapshot) {
        snapshot.states().stream()
                .flatMap(state -> state.holeCauses().stream())
                .distinct()
                .forEach(cause -> err().println(SafeText.forTerminal("On record: " + cause)));
        snapshot.states().stream()
                .flatMap(state -> state.positions().keySet().stream())
                .filter(partition -> !snapshot.has(partition))
                .map(partition -> partition.topic())
                .distinct()
                .forEach(topic -> err().println("The store has also counted " + topic + ", which no --topic names."));
        if (snapshot.states().stream().anyMatch(state -> state.inventory().parked() > 0)) {
            err().println("Some increments are parked: `tally offsets --settle` counts them.");
        }
    }

    private static String summary(Verifier.Result result, DateRange days) {
        int listed = result.differences().size();
        if (listed == 0) {
            return "counters differed at the first reading, but not at the second: run it again";
        }
        return result.differing() > Verifier.MAX_ITEMISED
                ? result.differing() + " entities or totals differ " + describe(days) + ", of which "
                        + Verifier.MAX_ITEMISED + " are listed"
                : listed + (listed == 1 ? " counter differs " : " counters differ ") + describe(days);
    }

    private static String summary(Verifier.SketchResult visitors) {
        long differing = visitors.differing();
        return differing == 0
                ? ""
                : differing
                        + (differing == 1 ? " sketch of visitors differs" : " sketches of visitors differ")
                        + (differing > Verifier.MAX_ITEMISED
                                ? ", of which " + Verifier.MAX_ITEMISED + " are listed"
                                : "");
    }

    private static String describe(DateRange days) {
        if (days.equals(DateRange.ALL)) {
            return "in all of history";
        }
        if (days.to().equals(DateRange.ALL.to())) {
            return "from " + days.from() + " on";
        }
        return (days.from().equals(DateRange.ALL.from()) ? "up" : "from " + days.from()) + " to " + days.to();
    }
}
