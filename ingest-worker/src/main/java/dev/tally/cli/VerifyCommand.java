package dev.tally.cli;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.fault.TallyException;
import dev.tally.ingest.Survey;
import dev.tally.kafka.KafkaLog;
import dev.tally.place.Place;
import dev.tally.query.DateRange;
import dev.tally.query.Dates;
import dev.tally.query.Query;
import dev.tally.query.Step;
import dev.tally.query.Timeline;
import dev.tally.recount.Difference;
import dev.tally.recount.Records;
import dev.tally.recount.SketchDifference;
import dev.tally.recount.Verifier;
import dev.tally.redis.Redis;
import dev.tally.store.Shards;
import dev.tally.store.SketchName;
import dev.tally.store.StoreReader;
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
final class VerifyCommand extends TallyCommand {
    @Parameters(arity = "0..1", paramLabel = "PLACE", description = "An archive, for days that Kafka no longer holds.")
    private @Nullable String place;

    @Mixin
    private DateOptions span = new DateOptions();

    @Mixin
    private FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        Dates dates = span.dates();
        try (Place archive = place == null ? null : openPlace(place);
                Redis redis = new Redis(settings().redis());
                KafkaLog kafka = openLogOfStore(redis)) {
            Shards shards = Shards.open(redis, settings().store());
            Records records =
                    new Records(settings().kafka(), archive, settings().registry());
            Verifier verifier =
                    new Verifier(shards, new StoreReader(redis, settings().store()), kafka, records);
            Periods periods = shards.layout().periods();
            Step step = periods.resolution() == Resolution.HOUR ? Step.HOUR : Step.DAY;
            Timeline asked = new Query.Filter(null, List.of(), dates, step, false)
                    .on(periods, Instant.now())
                    .timeline();

            Survey survey = verifier.survey();
            DateRange days = new DateRange(
                    firstDay(verifier, survey, asked), asked.range().to());
            Verifier.Result result = verifier.verify(days.from(), days.to());
            Verifier.SketchResult visitors = verifier.verifySketches(days.from(), days.to());
            show(result.differences(), visitors.differences(), asked);
            if (result.differing() > 0 || visitors.differing() > 0) {
                explain(survey);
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

    private LocalDate firstDay(Verifier verifier, Survey survey, Timeline asked) {
        DateRange range = asked.range();
        LocalDate kept =
                Verifier.firstKeptDay(survey).filter(range.from()::isBefore).orElse(range.from());
        if (kept.isAfter(range.to())) {
            throw new TallyException("retention has removed the counters before " + kept);
        }
        LocalDate whole = verifier.firstWholeDay(survey).filter(kept::isBefore).orElse(kept);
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

    private void show(List<Difference> differences, List<SketchDifference> sketches, Timeline timeline) {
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
            for (Difference wrong : differences) {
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
    private void explain(Survey survey) {
        survey.states().stream()
                .flatMap(state -> state.holeCauses().stream())
                .distinct()
                .forEach(cause -> err().println(SafeText.forTerminal("On record: " + cause)));
        survey.states().stream()
                .flatMap(state -> state.positions().keySet().stream())
                .filter(partition -> !survey.has(partition))
                .map(partition -> partition.topic())
                .distinct()
                .forEach(topic -> err().println("The store has also counted " + topic + ", which no --topic names."));
        if (survey.states().stream().anyMatch(state -> state.contents().parked() > 0)) {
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
