package dev.tally.cli.command;

import com.codahale.metrics.MetricRegistry;
import dev.tally.cli.option.UnreadableOption;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.ProgressReporter;
import dev.tally.cli.output.Rows;
import dev.tally.fault.SettingException;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreOpener;
import dev.tally.kafka.KafkaLog;
import dev.tally.metrics.HumanUnits;
import dev.tally.place.Place;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.question.RequestedDates;
import dev.tally.recount.DryRun;
import dev.tally.recount.RecordStorage;
import dev.tally.recount.RecountPlan;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreFinder;
import dev.tally.store.shard.StoreMovedException;
import dev.tally.worker.Recount;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "recount",
        description = "Counts again under the mapping, shards and servers given now, while the store serves.")
public final class RecountCommand extends TallyCommand {
    @Parameters(arity = "0..1", paramLabel = "PLACE", description = "An archive, for days that Kafka no longer holds.")
    private @Nullable String place;

    @Option(
            names = "--since",
            paramLabel = "DATE",
            description = "Keeps all that lies before this date. Default: the store's start")
    private @Nullable String since;

    @Option(names = "--dry-run", description = "Only shows how the totals would change, and the memory needed.")
    private boolean dryRun;

    @Option(
            names = "--from",
            paramLabel = "URL",
            description = "A server that holds the store now, if --redis leaves any out.")
    private List<String> from = new ArrayList<>();

    @Mixin
    private UnreadableOption unreadable = new UnreadableOption();

    @Mixin
    private FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        LocalDate date = since == null ? null : parseDate(since);
        StopSignal stop = stopSignal();
        try (Place archive = place == null ? null : openPlace(place);
                Redis redis = new Redis(settings().redis());
                Redis former = from.isEmpty() ? null : new Redis(formerServers())) {
            Shards old = findStore(former == null ? redis : former);
            settings()
                    .completeFrom(() -> MappingDecoders.latest(
                            ShardState.ofAll(old), settings().kafka().replayTopic()::equals));
            // Settings from before an earlier move lead on to the store, and do not ask to move it back.
            ScriptRunner servers = former == null && isFromBeforeAMove(redis, old) ? old.redis() : redis;
            try (KafkaLog kafka = new KafkaLog(settings().kafka());
                    Phases phases = new Phases()) {
                Recount recount = new Recount(
                        settings().worker(true, unreadable.reject),
                        new RecordStorage(
                                settings().kafka(), archive, settings().registry()),
                        kafka,
                        new Recount.Request(old, servers, date));
                if (dryRun) {
                    DryRun.Result result = recount.dryRun(phases);
                    phases.close();
                    show(result);
                } else {
                    RecountPlan plan = recount.run(new IngestMeters(new MetricRegistry()), stop::isRequested, phases);
                    phases.close();
                    err().println(summary(plan));
                }
            }
            return ExitCode.OK;
        }
    }

    private static @Nullable LocalDate parseDate(String text) {
        try {
            return RequestedDates.parse(text, null, null).from();
        } catch (BadParameterException e) {
            throw new SettingException("--since must be a date such as 2027-01-31", e);
        }
    }

    private RedisSettings formerServers() {
        try {
            return new RedisSettings(
                    from.stream().map(RedisUrl::parse).toList(),
                    false,
                    settings().redis().tls());
        } catch (SettingException e) {
            throw new SettingException(String.valueOf(e.getMessage()).replace("--redis", "--from"), e);
        }
    }

    /** First ends a switch that was cut, or that Redis has forgotten. */
    private Shards findStore(Redis candidates) {
        while (true) {
            try {
                Shards found = StoreFinder.among(candidates, settings().store());
                ShardState.ofAll(found);
                if (!dryRun) {
                    try (KafkaLog kafka = new KafkaLog(settings().kafka())) {
                        StoreOpener.redoForgottenSwitch(found, kafka);
                    }
                }
                return found;
            } catch (StoreMovedException moved) {
                StoreOpener.follow(moved);
            }
        }
    }

    private static boolean isFromBeforeAMove(Redis redis, Shards old) {
        return !redis.urls().containsAll(old.redis().urls());
    }

    private static String summary(RecountPlan plan) {
        String done = plan.isCopyOnly()
                ? "Moved the counts as they were, since the log does not reach the store's start."
                : "Recounted " + (plan.since() == null ? "from the store's start" : "from " + plan.since() + " on")
                        + ".";
        return done + " Workers and readers have switched. Give them these settings at their next start.";
    }

    private void show(DryRun.Result result) {
        try (Rows rows = format.open(out(), "kind", "event", "before", "after", "change")) {
            for (DryRun.Change change : result.changes()) {
                rows.add(
                        change.kind(),
                        change.event(),
                        change.before(),
                        change.after(),
                        change.after().subtract(change.before()));
            }
        }
        out().flush();
        err().println("Until the switch, Redis needs memory for a second generation. The present one takes "
                + (result.bytes() == 0
                        ? "an amount that Redis does not tell"
                        : "about " + HumanUnits.bytes(result.bytes()))
                + ". Nothing was changed.");
    }

    /** A progress bar for each phase in turn. */
    private final class Phases implements ObjDoubleConsumer<String>, AutoCloseable {
        private String phase = "";
        private @Nullable ProgressReporter bar;

        @Override
        public void accept(String name, double share) {
            if (bar == null || !name.equals(phase)) {
                close();
                phase = name;
                bar = ProgressReporter.inPercent(name, err());
            }
            bar.reach(share);
        }

        @Override
        public void close() {
            if (bar != null) {
                bar.close();
                bar = null;
            }
        }
    }
}
