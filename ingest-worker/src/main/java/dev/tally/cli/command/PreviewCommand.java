package dev.tally.cli.command;

import dev.tally.cli.option.FileOptions;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.OptionalColumns;
import dev.tally.cli.output.Rows;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Series;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.mapping.TopicRules;
import dev.tally.metrics.HumanUnits;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.preview.Preview;
import dev.tally.publish.preview.TargetStore;
import dev.tally.publish.upload.FileCheck;
import dev.tally.redis.Redis;
import dev.tally.store.format.Layout;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "preview",
        description = "Shows how a file's records, or a topic's latest, would be counted. Writes nothing.")
public final class PreviewCommand extends TallyCommand {
    private static final int LATEST_RECORDS = 20;
    private static final List<String> COLUMNS =
            List.of("record", "result", "kind", "entity", "event", "split", "visitor", "period", "count", "detail");

    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "A file as publish takes it; without one, the topics.")
    private @Nullable String name;

    @Option(names = "--limit", paramLabel = "N", description = "Records to show. Default: all of a file, 20 of a topic")
    private @Nullable Integer limit;

    @Mixin
    private FormatOption format = new FormatOption();

    @Mixin
    private FileOptions reading = new FileOptions();

    @Override
    public Integer call() {
        if (limit != null && limit < 1) {
            throw new SettingException("--limit must be at least 1");
        }
        TargetStore store = TargetStore.of(settings().store(), askStore());
        ZoneId zone = store.zone();
        RecordDecoder decoder =
                store.decoder(new Decoders(settings().registry()), settings().mapping());
        if (name == null) {
            int latest = Objects.requireNonNullElse(limit, LATEST_RECORDS);
            show(
                    decoder,
                    zone,
                    preview -> preview.topics(settings().kafka(), settings().chosenTopics(), latest));
        } else {
            showFile(name, decoder, zone);
        }
        return ExitCode.OK;
    }

    private void showFile(String fileName, RecordDecoder decoder, ZoneId zone) {
        String topic = settings().oneTopic();
        TopicRules rules = settings().mapping().rules(topic);
        long records = limit == null ? Long.MAX_VALUE : limit;
        try (EventFile file = reading.open(fileName, in())) {
            file.useTables(settings().mapping().tables());
            FileCheck check = FileCheck.of(file, topic, rules, decoder, records, () -> {});
            reading.checkColumns(file, check, err());
            show(decoder, zone, preview -> preview.file(file, topic, rules, records));
            if (check.undated() > 0) {
                err().println(HumanUnits.count(check.undated(), "record") + " without a time would count as of now.");
            }
            if (check.bad() > 0) {
                err().println("publish would send nothing, as the file has "
                        + HumanUnits.count(check.bad(), "bad record")
                        + (check.bad() < check.records() ? "; --skip-bad sends the others." : "."));
            }
        }
    }

    private void show(RecordDecoder decoder, ZoneId zone, Consumer<Preview> source) {
        Preview preview;
        try (Rows rows = new OptionalColumns(format, out(), COLUMNS, unusedColumns())) {
            preview = new Preview(decoder, new Printer(rows, zone));
            source.accept(preview);
        }
        out().flush();
        err().println(Arrays.stream(Preview.Result.values())
                .filter(result -> result == Preview.Result.COUNTED || preview.count(result) > 0)
                .map(result -> preview.count(result) + " " + label(result))
                .collect(Collectors.joining(", ", "Records: ", ". Days are those of " + Layout.nameOf(zone) + ".")));
    }

    private Set<String> unusedColumns() {
        Set<String> unused = new HashSet<>();
        if (settings()
                .mapping()
                .counters()
                .allMatch(rule -> rule.splits().isEmpty() && rule.breakdowns().isEmpty())) {
            unused.add("split");
        }
        if (settings().mapping().counters().allMatch(rule -> rule.uniques() == null)) {
            unused.add("visitor");
        }
        return unused;
    }

    /** Also takes the store's mapping, if none is given. A preview is mostly wanted before there is a store. */
    private Optional<Layout> askStore() {
        boolean zoneGiven = settings().store().zone() != null;
        if (zoneGiven && !settings().namesRedis()) {
            return Optional.empty();
        }
        try (Redis redis = new Redis(settings().redis())) {
            Optional<Layout> layout = Shards.find(redis, settings().store()).map(Shards::layout);
            takeMappingFrom(redis);
            return layout;
        } catch (UnavailableException e) {
            return Optional.empty();
        } catch (SettingException notThisStore) {
            // Another zone than the store's may be tried out, and needs no access to Redis.
            if (zoneGiven) {
                return Optional.empty();
            }
            throw notThisStore;
        }
    }

    private static String label(Preview.Result result) {
        return result.name().toLowerCase(Locale.ROOT);
    }

    private static final class Printer implements Preview.Listener {
        private final Rows rows;
        private final ZoneId zone;
        /** Goes into the record's first row. */
        private @Nullable String explanation;

        Printer(Rows rows, ZoneId zone) {
            this.rows = rows;
            this.zone = zone;
        }

        @Override
        public void explanation(String detail) {
            explanation = detail;
        }

        @Override
        public void increment(
                String place, String entity, Series series, @Nullable String visitor, Instant time, long count) {
            rows.add(
                    place,
                    label(Preview.Result.COUNTED),
                    series.kind(),
                    entity,
                    series.event(),
                    series.splitsLabel(),
                    visitor,
                    LocalDate.ofInstant(time, zone),
                    count,
                    explanation);
            explanation = null;
        }

        @Override
        public void notCounted(String place, Preview.Result result, String detail) {
            rows.add(place, label(result), null, null, null, null, null, null, null, detail);
        }
    }
}
