package dev.tally.cli;

import dev.tally.event.Partition;
import dev.tally.ingest.Acceptance;
import dev.tally.ingest.ResumePoint;
import dev.tally.ingest.Standing;
import dev.tally.ingest.Stop;
import dev.tally.ingest.Survey;
import dev.tally.kafka.KafkaLog;
import dev.tally.redis.Redis;
import dev.tally.store.Shards;
import java.util.LinkedHashSet;
import java.util.Locale;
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

    @Mixin
    ResumeOption resume = new ResumeOption();

    @Mixin
    FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        ResumePoint point = resume.point(accept);
        try (Redis redis = new Redis(settings().redis());
                KafkaLog log = new KafkaLog(settings().kafka())) {
            Shards shards = Shards.open(redis, settings().store());
            if (accept && Acceptance.acceptAll(shards, log, point).isEmpty()) {
                err().println("There is nothing to accept.");
            }
            show(new Survey(shards, log));
            return ExitCode.OK;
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
            notes.add(parked + " increments are parked, as their counter would overflow");
        }
        notes.forEach(note -> err().println(SafeText.forTerminal(note)));
    }
}
