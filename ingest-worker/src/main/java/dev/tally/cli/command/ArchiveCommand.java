package dev.tally.cli.command;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.archive.ArchiveFile;
import dev.tally.archive.ArchiveLag;
import dev.tally.archive.Archiver;
import dev.tally.archive.RollPolicy;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.Rows;
import dev.tally.config.Amounts;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.metrics.ArchiveGauges;
import dev.tally.metrics.WorkerMonitor;
import dev.tally.place.Place;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "archive", description = "Keeps every record of the topics in a directory or in S3.")
public final class ArchiveCommand extends TallyCommand {
    @Parameters(paramLabel = "PLACE", description = "A directory, or s3://BUCKET/PREFIX.")
    String place = "";

    @Option(names = "--roll-size", paramLabel = "SIZE", description = "Finishes a file at this size. Default: 64MB")
    String rollSize = "64MB";

    @Option(names = "--roll-age", paramLabel = "TIME", description = "Or at this age. Default: 1h")
    String rollAge = "1h";

    @Option(names = "--until-caught-up", description = "Exits once all that the topics hold now is archived.")
    boolean untilCaughtUp;

    @Option(names = "--metrics", description = "Serves /metrics and /health/live at --http.")
    boolean metrics;

    @Option(names = "--list", description = "Only shows which offsets the archive covers.")
    boolean list;

    @Mixin
    FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        RollPolicy rolling = new RollPolicy(
                Amounts.bytes(rollSize)
                        .filter(bytes -> bytes > 0)
                        .orElseThrow(() -> new SettingException("--roll-size must be a size such as 64MB")),
                Amounts.time(rollAge)
                        .filter(age -> !age.isZero())
                        .orElseThrow(() -> new SettingException("--roll-age must be a time such as 30s, 10m or 1h")));
        try (Place opened = openPlace(place)) {
            if (list) {
                list(opened);
            } else {
                archive(opened, rolling);
            }
            return ExitCode.OK;
        }
    }

    private Archiver.Settings wanted(RollPolicy rolling) {
        return new Archiver.Settings(
                untilCaughtUp ? settings().kafka().toTheEnd() : settings().kafka(),
                settings().mapping(),
                settings().registry(),
                rolling,
                untilCaughtUp);
    }

    private void archive(Place opened, RollPolicy rolling) {
        StopSignal stop = stopSignal();
        // Asked at each attempt, so that an archiver that starts while Kafka is down leaves no topic out.
        Supplier<Archiver.Settings> withStoresTopics = () -> {
            takeMappingFromKafka();
            return wanted(rolling);
        };
        ArchiveLag backlog = new ArchiveLag();
        try (HttpService http = metrics ? serve(backlog) : null) {
            if (!Archiver.run(wanted(rolling), withStoresTopics, opened, backlog, stop::isRequested)) {
                throw new TallyException("stopped before it had caught up");
            }
        }
    }

    private HttpService serve(ArchiveLag backlog) {
        HttpSettings http = settings().httpFor("--metrics");
        String store = settings().store().name();
        return HttpService.start(
                new HttpSettings(http.host(), http.port(), http.token()),
                new Routes()
                        .open(Routes.LIVE, request -> Reply.healthy())
                        .open(
                                "/metrics",
                                request -> WorkerRoutes.ok(
                                        WorkerMonitor.PROMETHEUS_TYPE, ArchiveGauges.prometheusText(backlog, store))));
    }

    private void list(Place opened) {
        ArchiveCatalog catalog = ArchiveCatalog.of(opened, settings().kafka().consumedTopics());
        try (Rows rows =
                format.open(out(), "topic", "partition", "start", "end", "records", "files", "written", "topic_id")) {
            for (ArchiveCatalog.Run run : catalog.runs()) {
                rows.add(
                        run.partition().topic(),
                        (long) run.partition().number(),
                        run.start(),
                        run.end(),
                        run.files().stream().mapToLong(ArchiveFile::records).sum(),
                        (long) run.files().size(),
                        run.written().truncatedTo(ChronoUnit.SECONDS).toString(),
                        run.topicId());
            }
        }
    }
}
