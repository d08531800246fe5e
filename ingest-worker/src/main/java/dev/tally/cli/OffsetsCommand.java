package dev.tally.cli;

import dev.tally.archive.ArchivedOffsets;
import dev.tally.event.Partition;
import dev.tally.ingest.Acceptance;
import dev.tally.ingest.ResumePoint;
import dev.tally.ingest.Standing;
import dev.tally.ingest.Stop;
import dev.tally.ingest.Survey;
import dev.tally.kafka.KafkaLog;
import dev.tally.metrics.Words;
import dev.tally.redis.Redis;
import dev.tally.store.Contents;
import dev.tally.store.ParkedIncrements;
import dev.tally.store.Shards;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "offsets", description = "Shows how far Redis has counted each partition, and what stops one.")
final class OffsetsCommand extends TallyCommand {
    @Option(
            names = "--accept",
            description = "Accepts every gap, truncation, re-created topic and lost key. Each stays on record.")
    boolean accept;

    @Option(names = "--settle", description = "Counts parked increments now, and names each field that prevents it.")
    boolean settle;

    @Mixin
    Confirmation confirmation = new Confirmation();

    @Mixin
    ResumeOption resume = new ResumeOption();

    @Mixin
    FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        ResumePoint point = resume.point(accept);
        try (Redis redis = new Redis(settings().redis());
                KafkaLog log = openLogOfStore(redis)) {
            Shards shards = Shards.open(redis, settings().store());
            if (settle) {
                ParkedIncrements.Outcome outcome = ParkedIncrements.settle(shards, Contents.ofAll(shards));
                err().println("Counted " + Words.count(outcome.settled(), "parked increment") + ".");
                outcome.advice().forEach(advice -> err().println(SafeText.forTerminal(advice)));
            }
            if (accept) {
                askIfArchived(new Survey(shards, log), log);
            }
            if (accept && Acceptance.acceptAll(shards, log, point).isEmpty()) {
                err().println("There is nothing to accept.");
            }
            show(new Survey(shards, log));
            return ExitCode.OK;
        }
    }

    /** Once a loss is accepted, a rebuild no longer makes up for it. */
    private void askIfArchived(Survey survey, KafkaLog log) {
        Map<Partition, Long> archived = ArchivedOffsets.of(settings().kafka(), log.admin());
        for (Partition partition : survey.partitions()) {
            long end = archived.getOrDefault(partition, 0L);
            Stop.Kind kind = survey.stop(partition).map(Stop::kind).orElse(null);
            if ((kind == Stop.Kind.GAP && end > survey.standing(partition).lowest())
                    || (kind == Stop.Kind.DAMAGED && end > 0)) {
                confirmation.ask(
                        this,
                        "An archive may hold records of " + partition + " that the store lacks, and `tally rebuild"
                                + " PLACE` would count them. Accepting gives them up for good.");
                return;
            }
        }
    }

    private void show(Survey survey) {
        Set<String> notes = new LinkedHashSet<>();
        try (Rows rows = format.open(out(), "topic", "partition", "offset", "end", "lag", "state")) {
            for (Partition partition : survey.partitions()) {
                Standing standing = survey.standing(partition);
                Optional<Stop> stop = survey.stop(partition);
                long end = standing.extent().end();
                rows.add(
                        partition.topic(),
                        (long) partition.number(),
                        standing.lowest(),
                        end,
                        Math.max(0, end - standing.lowest()),
                        stop.map(why -> why.kind().name().toLowerCase(Locale.ROOT))
                                .orElse("ok"));
                stop.ifPresent(why -> notes.add(why.advice()));
            }
        }
        out().flush();
        survey.states().forEach(state -> state.holeCauses().forEach(cause -> notes.add("On record: " + cause)));
        long parked = survey.states().stream()
                .mapToLong(state -> state.contents().parked())
                .sum();
        if (parked > 0) {
            notes.add(parked + " increments are parked: `tally offsets --settle` counts them");
        }
        notes.forEach(note -> err().println(SafeText.forTerminal(note)));
    }
}
