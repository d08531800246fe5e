package dev.tally.cli.removal;

import dev.tally.cli.command.Confirmation;
import dev.tally.cli.command.TallyCommand;
import dev.tally.event.Erasures;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.fault.SettingException;
import dev.tally.ingest.resume.StoreEraser;
import dev.tally.kafka.KafkaLog;
import dev.tally.publish.files.IdList;
import dev.tally.redis.Redis;
import dev.tally.store.StoreReader;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "erase", description = "Removes all that the store holds of some entities, up to today, for good.")
public final class EraseCommand extends TallyCommand {
    @Parameters(paramLabel = "ID", description = "Entities. Put -- before an id that begins with a dash.")
    private List<String> given = new ArrayList<>();

    @Option(
            names = "--ids",
            paramLabel = "FILE",
            description = "Takes ids from a file, one a line; - is standard input.")
    private @Nullable String file;

    @Option(names = "--kind", paramLabel = "KIND", description = "Only entities of this kind. Default: every kind")
    private @Nullable String kind;

    @Mixin
    Confirmation confirmation = new Confirmation();

    @Override
    public Integer call() {
        Set<String> ids = new LinkedHashSet<>(given);
        if (file != null) {
            ids.addAll(IdList.read(file, in()));
        }
        if (ids.isEmpty() || ids.contains("") || "".equals(kind)) {
            throw new SettingException(
                    "erase takes ids, or --ids with a file that has some; neither an id nor --kind can be empty");
        }
        try (Redis redis = new Redis(settings().redis());
                KafkaLog log = openLogOfStore(redis)) {
            Shards shards = Shards.open(redis, settings().store());
            Instant now = Instant.now();
            LocalDate today = LocalDate.ofInstant(now, shards.layout().zone());
            Erasures inKafka = log.erasures();
            Erasures inStore = new RecordedErasures(shards).list();
            Erasures added = Erasures.of(ids, kind, now);
            Erasures all = inKafka.and(inStore).and(added);
            if (all.size() > Erasures.MAX_ENTRIES) {
                throw new SettingException("a store takes up to " + Erasures.MAX_ENTRIES
                        + " erased ids in all, and these would make " + all.size());
            }
            confirmation.ask(
                    this,
                    "Erasing " + ids.size() + " id(s) up to " + today
                            + " removes for good their counts, visitors and breakdowns. "
                            + describeCounts(new StoreReader(redis, settings().store()), ids, today));

            // A topic that was lost gets the store's copy back.
            log.erasuresTopic().add(inKafka.and(inStore).version().equals(inKafka.version()) ? added : all);
            StoreEraser.apply(shards, all);
            err().println(
                            "Erased. Records in Kafka, the archive and backups stay, but will never be counted for these ids.");
            return ExitCode.OK;
        }
    }

    private String describeCounts(CounterSource store, Set<String> ids, LocalDate today) {
        Map<String, Set<String>> idsByKind = new TreeMap<>();
        Set<String> uncounted = new LinkedHashSet<>(ids);
        store.read(
                List.copyOf(ids),
                new CounterSource.Selection(kind, List.of(), Periods.FIRST_DATE, today),
                new CounterSource.Visitor() {
                    private String entity = "";

                    @Override
                    public void beginEntity(String id) {
                        entity = id;
                    }

                    @Override
                    public void add(Series series, int period, long addend) {
                        idsByKind
                                .computeIfAbsent(series.kind(), unused -> new HashSet<>())
                                .add(entity);
                        uncounted.remove(entity);
                    }

                    @Override
                    public void endEntity() {}
                });
        StringJoiner text = new StringJoiner(" ");
        idsByKind.forEach((found, some) -> text.add("Of the kind " + found + ", " + some.size() + " have counts."));
        uncounted.stream()
                .findFirst()
                .ifPresent(id -> text.add(uncounted.size() + " have no counts of their own, such as \"" + id + "\"."));
        return text.toString();
    }
}
