package dev.tally.cli.command;

import dev.tally.backup.BackupRepository;
import dev.tally.backup.Restore;
import dev.tally.fault.SettingException;
import dev.tally.place.Place;
import dev.tally.redis.Redis;
import java.util.List;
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
            BackupRepository repository = new BackupRepository(place, store(place));
            String id = id(repository.ids());
            Restore restore = new Restore(repository, id);
            String backup = "backup " + id + " of " + repository.store();
            if (onlyCheck) {
                restore.check();
                err().println("The " + backup + " is whole.");
            } else {
                int shards = restore.into(redis, settings().store(), overwrite);
                err().println("Restored " + shards + " shards from the " + backup
                        + ". Workers go on from its offsets.");
            }
        }
        return ExitCode.OK;
    }

    private String store(Place place) {
        List<String> stores = BackupRepository.stores(place);
        String wanted = chosenStore == null ? settings().store().name() : chosenStore;
        if (stores.isEmpty()) {
            throw new SettingException(place + " holds no backup");
        }
        if (stores.contains(wanted)) {
            return wanted;
        }
        // A wrong place must not cost a store, but where nothing is overwritten the only backup is the one meant.
        if (stores.size() == 1 && chosenStore == null && !overwrite) {
            return stores.get(0);
        }
        throw new SettingException(
                place + " has no backup of " + wanted + ": choose one of " + String.join(", ", stores) + " with --of");
    }

    private String id(List<String> ids) {
        if (chosenId != null && !ids.contains(chosenId)) {
            throw new SettingException("--id must be one of " + String.join(", ", ids));
        }
        return chosenId == null ? ids.get(ids.size() - 1) : chosenId;
    }
}
