package dev.tally.cli;

import dev.tally.archive.ArchiveFile;
import dev.tally.archive.Archiver;
import dev.tally.archive.Backlog;
import dev.tally.archive.Catalog;
import dev.tally.archive.Rolling;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.http.HttpService;
import dev.tally.http.HttpSettings;
import dev.tally.http.Reply;
import dev.tally.http.Routes;
import dev.tally.metrics.ArchiveGauges;
import dev.tally.metrics.Monitor;
import dev.tally.place.Place;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "archive", description = "Keeps every record of the topics in a directory or in S3.")
final class ArchiveCommand extends TallyCommand {
    private static final Pattern AMOUNT = Pattern.compile("([1-9]\\d{0,3}) ?([a-z]+)");
    private static final Map<String, Long> BYTES =
            Map.of("kb", 1L << 10, "kib", 1L << 10, "mb", 1L << 20, "mib", 1L << 20, "gb", 1L << 30, "gib", 1L << 30);
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L);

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
        Rolling rolling = new Rolling(
                amount(rollSize, BYTES, "--roll-size must be a size such as 64MB"),
                Duration.ofMillis(amount(rollAge, MILLIS, "--roll-age must be a time such as 30s, 10m or 1h")));
        try (Place opened = openPlace(place)) {
            if (list) {
                list(opened);
            } else {
                archive(opened, rolling);
            }
            return ExitCode.OK;
        }
    }

    private void archive(Place opened, Rolling rolling) {
        StopSignal stop = stopSignal();
        Archiver.Settings wanted = new Archiver.Settings(
                untilCaughtUp ? settings().kafka().toTheEnd() : settings().kafka(),
                settings().mapping(),
                settings().registry(),
                rolling,
                untilCaughtUp);
        Backlog backlog = new Backlog();
        try (HttpService http = metrics ? serve(backlog) : null) {
            if (!Archiver.run(wanted, opened, backlog, stop::isRequested)) {
                throw new TallyException("stopped before it had caught up");
            }
        }
    }

    private HttpService serve(Backlog backlog) {
        HttpSettings http = settings()
                .http()
                .orElseThrow(() -> new SettingException("--metrics needs an address, but --http is off"));
        String store = settings().store().name();
        return HttpService.start(
                new HttpSettings(http.host(), http.port(), http.token()),
                new Routes()
                        .open(Routes.LIVE, request -> Reply.healthy())
                        .open(
                                "/metrics",
                                request -> WorkerRoutes.ok(
                                        Monitor.PROMETHEUS_TYPE, ArchiveGauges.prometheusText(backlog, store))));
    }

    private void list(Place opened) {
        Catalog catalog = Catalog.of(opened, settings().kafka().consumedTopics());
        try (Rows rows =
                format.open(out(), "topic", "partition", "start", "end", "records", "files", "written", "topic_id")) {
            for (Catalog.Run run : catalog.runs()) {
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

    private static long amount(String text, Map<String, Long> units, String rule) {
        Matcher parts = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
        Long unit = parts.matches() ? units.get(parts.group(2)) : null;
        if (unit == null) {
            throw new SettingException(rule);
        }
        return Long.parseLong(parts.group(1)) * unit;
    }
}
