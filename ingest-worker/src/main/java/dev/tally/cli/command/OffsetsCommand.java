package dev.tally.cli.command;

import dev.tally.archive.ArchivedOffsets;
import dev.tally.cli.option.ResumeOption;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.Rows;
import dev.tally.cli.output.SafeText;
import dev.tally.event.Partition;
import dev.tally.ingest.resume.LossAcceptance;
import dev.tally.ingest.resume.PartitionOffsets;
import dev.tally.ingest.resume.ResumePoint;
import dev.tally.ingest.resume.StopReason;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaLog;
import dev.tally.metrics.HumanUnits;
import dev.tally.redis.Redis;
import dev.tally.store.maintenance.ParkedIncrements;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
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
public final class OffsetsCommand extends TallyCommand {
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
                ParkedIncrements.Outcome outcome = ParkedIncrements.settle(shards, ShardInventory.ofAll(shards));
                err().println("Counted " + HumanUnits.count(outcome.settled(), "parked increment") + ".");
                outcome.advice().forEach(advice -> err().println(SafeText.forTerminal(advice)));
            }
            if (accept) {
                askIfArchived(new StoreSnapshot(shards, log), log);
            }
            if (accept && LossAcceptance.acceptAll(shards, log, point).isEmpty()) {
                err().println("There is nothing to accept.");
            }
            show(new StoreSnapshot(shards, log));
            return ExitCode.OK;
        }
    }

    /** Once a loss is accepted, a rebuild no longer makes up for it. */
    private void askIfArchived(StoreSnapshot snapshot, KafkaLog log) {
        Map<Partition, Long> archived = ArchivedOffsets.of(settings().kafka(), log.admin());
        for (Partition partition : snapshot.partitions()) {
            long end = archived.getOrDefault(partition, 0L);
            StopReason.Kind kind =
                    snapshot.stop(partition).map(StopReason::kind).orElse(null);
            if ((kind == StopReason.Kind.GAP
                            && end > snapshot.offsets(partition).lowest())
                    || (kind == StopReason.Kind.DAMAGED && end > 0)) {
                confirmation.ask(
                        this,
                        "An archive may hold records of " + partition + " that the store lacks, and `tally rebuild"
                                + " PLACE` would count them. Accepting gives them up for good.");
                return;
            }
        }
    }

    private void show(StoreSnapshot snapshot) {
        Set<String> warnings = new LinkedHashSet<>();
        try (Rows rows = format.open(out(), "topic", "partition", "offset", "end", "lag", "state")) {
            for (Partition partition : snapshot.partitions()) {
                PartitionOffsets offsets = snapshot.offsets(partition);
                Optional<StopReason> stop = snapshot.stop(partition);
                long end = offsets.extent().end();
                rows.add(
                        partition.topic(),
                        (long) partition.number(),
                        offsets.lowest(),
                        end,
                        Math.max(0, end - offsets.lowest()),
                        stop.map(why -> why.kind().name().toLowerCase(Locale.ROOT))
                                .orElse("ok"));
                stop.ifPresent(why -> warnings.add(why.advice()));
            }
        }
        out().flush();
        snapshot.states().forEach(state -> state.holeCauses().forEach(cause -> warnings.add("On record: " + cause)));
        long parked = snapshot.states().stream()
                .mapToLong(state -> state.inventory().parked())
                .sum();
        if (parked > 0) {
            warnings.add(parked + " increments are parked: `tally offsets --settle` counts them");
        }
        warnings.forEach(warning -> err().println(SafeText.forTerminal(warning)));
    }
}
