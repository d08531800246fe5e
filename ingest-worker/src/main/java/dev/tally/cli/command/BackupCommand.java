package dev.tally.cli.command;

import dev.tally.backup.Backup;
import dev.tally.backup.BackupRepository;
import dev.tally.backup.RedisFileBackups;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.place.Place;
import dev.tally.redis.Redis;
import dev.tally.store.shard.Shards;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Copies the store to a directory or S3 while workers run, and prunes old copies.")
public final class BackupCommand extends TallyCommand {
    private static final Logger LOG = LoggerFactory.getLogger(BackupCommand.class);
    private static final Duration RETRY = Duration.ofMinutes(5);

    @Parameters(paramLabel = "PLACE", description = "A directory or s3://BUCKET/PREFIX.")
    private String where = "";

    @Option(names = "--keep", paramLabel = "N", description = "How many backups remain. Default: 14")
    private int keep = 14;

    @Option(
            names = "--every",
            paramLabel = "HOURS",
            description = "Keeps running, with a backup this often, such as 12h.")
    private @Nullable String every;

    @Option(names = "--even-if-behind", description = "Backs up a store that has counted less than its newest backup.")
    private boolean evenIfBehind;

    @Option(names = "--file", paramLabel = "FILE", description = "Keeps this file instead, as scripts/ship-redis does.")
    private @Nullable Path file;

    @Override
    public Integer call() {
        if (keep < 1) {
            throw new SettingException("--keep must be at least 1");
        }
        if (every != null && (file != null || !every.matches("[1-9]\\d{0,3} ?h?"))) {
            throw new SettingException("--every takes whole hours, such as 12h, and no --file");
        }
        try (Place place = openPlace(where);
                Redis redis = new Redis(settings().redis())) {
            BackupRepository repository =
                    new BackupRepository(place, settings().store().name());
            if (file != null) {
                err().println("Kept " + RedisFileBackups.ship(file, place, keep, Instant.now()) + " in " + place + ".");
            } else if (every == null) {
                err().println(backUp(redis, repository));
            } else {
                repeat(redis, repository, Duration.ofHours(Long.parseLong(every.replaceAll("\\D", ""))));
            }
        }
        return ExitCode.OK;
    }

    private String backUp(Redis redis, BackupRepository repository) {
        Shards shards = Shards.open(redis, settings().store());
        Backup.Outcome made = Backup.make(shards, repository, new Backup.Options(keep, evenIfBehind), Instant.now());
        return "Backed up " + repository.store() + " to " + repository.place() + " as " + made.id() + " ("
                + FileUtils.byteCountToDisplaySize(made.bytes()) + "); pruned " + made.pruned() + ".";
    }

    /** It goes by the newest backup's time, so that restarts neither skip one nor crowd out the old ones. */
    private void repeat(Redis redis, BackupRepository repository, Duration interval) {
        StopSignal stop = stopSignal();
        while (!stop.isRequested()) {
            Duration pause = interval;
            try {
                Duration age = repository
                        .newestTime()
                        .map(time -> Duration.between(time, Instant.now()))
                        .orElse(interval);
                if (age.abs().compareTo(interval) >= 0) {
                    LOG.info("{}", backUp(redis, repository));
                } else {
                    pause = interval.minus(age);
                    LOG.info("The next backup is due in {} minutes", pause.toMinutes());
                }
            } catch (SettingException e) {
                throw e;
            } catch (TallyException e) {
                pause = RETRY;
                LOG.warn("The backup failed, and is tried again in {} minutes: {}", RETRY.toMinutes(), e.getMessage());
            }
            stop.await(pause);
        }
    }
}
