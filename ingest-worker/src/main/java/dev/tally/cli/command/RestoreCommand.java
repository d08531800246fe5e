package dev.tally.cli.command;

import dev.tally.archive.ArchivedTables;
import dev.tally.backup.BackupRepository;
import dev.tally.backup.Restore;
import dev.tally.event.Erasures;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.resume.StoreEraser;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.TablesTopic;
import dev.tally.place.Place;
import dev.tally.redis.Redis;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Checks the newest backup in a place, then puts it into Redis of any topology.")
public final class RestoreCommand extends TallyCommand {
    @Parameters(paramLabel = "PLACE", description = "A directory or s3://BUCKET/PREFIX.")
    private String where = "";

    @Option(names = "--overwrite", description = "Replaces a store of this name.")
    private boolean overwrite;

    @Option(names = "--id", paramLabel = "ID", description = "Takes this backup instead of the newest.")
    private @Nullable String chosenId;

    @Option(names = "--of", paramLabel = "NAME", description = "Takes a backup of the store of another name.")
    private @Nullable String chosenStore;

    @Option(names = "--check", description = "Only checks the backup, needing no Redis.")
    private boolean onlyCheck;

    @Override
    public Integer call() {
        try (Place place = openPlace(where);
                Redis redis = new Redis(settings().redis())) {
            // A wrong place must not cost a store, but where nothing is overwritten the only backup is the one meant.
            boolean orOnlyStore = chosenStore == null && !overwrite;
            BackupRepository repository = BackupRepository.find(
                    place, chosenStore == null ? settings().store().name() : chosenStore, orOnlyStore);
            String id = repository.idOrNewest(chosenId);
            Restore restore = new Restore(repository, id);
            String backup = "backup " + id + " of " + repository.store();
            List<String> tables = restore.checkTables();
            if (onlyCheck) {
                restore.check();
                err().println("The " + backup + " is whole.");
            } else {
                new TablesTopic(settings().kafka()).addMissing(tables, new ArchivedTables(place));
                Erasures erasures = erasuresInRedis(redis).and(erasuresInKafka(repository.store()));
                int shards = restore.into(redis, settings().store(), overwrite);
                if (erasures.size() > 0) {
                    StoreEraser.apply(Shards.open(redis, settings().store()), erasures);
                }
                err().println("Restored " + shards + " shards from the " + backup
                        + ". Workers go on from its offsets.");
            }
        }
        return ExitCode.OK;
    }

    /** Those of the store that is overwritten. */
    private Erasures erasuresInRedis(Redis redis) {
        try {
            return Shards.find(redis, settings().store())
                    .map(shards -> new RecordedErasures(shards).list())
                    .orElse(Erasures.NONE);
        } catch (SettingException ofAnotherLayout) {
            return Erasures.NONE;
        }
    }

    /** Under the backup's name, and the one that it is restored as. */
    private Erasures erasuresInKafka(String backedUpAs) {
        KafkaSettings kafka = settings().kafka();
        Erasures all = Erasures.NONE;
        for (String name : new TreeSet<>(List.of(backedUpAs, kafka.name()))) {
            try (KafkaLog log = new KafkaLog(new KafkaSettings(kafka.brokers(), name, List.of(), kafka.overrides()))) {
                all = all.and(log.erasures());
            } catch (UnavailableException e) {
                err().println("tally: " + e.getMessage()
                        + ", so what was erased since the backup may be back until a worker runs");
                break;
            }
        }
        return all;
    }
}
