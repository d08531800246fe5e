package dev.tally.cli.command;

import dev.tally.cli.option.DateOptions;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.OptionalColumns;
import dev.tally.cli.output.Rows;
import dev.tally.cli.output.SafeText;
import dev.tally.event.Periods;
import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaLog;
import dev.tally.place.Place;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.Timeline;
import dev.tally.recount.CounterDifference;
import dev.tally.recount.RecordStorage;
import dev.tally.recount.SketchDifference;
import dev.tally.recount.Verification;
import dev.tally.recount.Verifier;
import dev.tally.redis.Redis;
import dev.tally.store.StoreReader;
import dev.tally.store.format.SketchName;
import dev.tally.store.shard.Shards;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
            Verification found =
                    new Verifier(shards, new StoreReader(redis, settings().store()), kafka, records).verify(dates);
            show(found.counters().differences(), found.sketches().differences(), found.timeline());
            if (found.differs()) {
                found.knownCauses().forEach(cause -> err().println(SafeText.forTerminal(cause)));
                throw new TallyException(found.summary());
            }
            err().println(found.summary());
            return ExitCode.OK;
        }
    }

    private void show(List<CounterDifference> differences, List<SketchDifference> sketches, Timeline timeline) {
        if (differences.isEmpty() && sketches.isEmpty()) {
            return;
        }
        List<String> columns =
                List.of("kind", "entity", "event", "split", "period", "stored", "recounted", "shard", "measure");
        Set<String> hidden = new HashSet<>(sketches.isEmpty() ? Set.of("measure") : Set.of());
        if (differences.stream().allMatch(wrong -> wrong.series().splitsLabel().isEmpty())) {
            hidden.add("split");
        }
        try (Rows rows = new OptionalColumns(format, out(), columns, hidden)) {
            for (CounterDifference wrong : differences) {
                rows.add(
                        wrong.series().kind(),
                        wrong.entity().isEmpty() ? null : wrong.entity(),
                        wrong.series().event(),
                        wrong.series().splitsLabel(),
                        Periods.isMinute(wrong.period())
                                ? timeline.time(
                                        timeline.periods().start(wrong.period()).toInstant())
                                : timeline.label(wrong.period()),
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
}
