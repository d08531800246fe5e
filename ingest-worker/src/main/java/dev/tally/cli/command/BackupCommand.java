package dev.tally.cli.command;

import dev.tally.backup.Backup;
import dev.tally.backup.BackupJob;
import dev.tally.backup.BackupRepository;
import dev.tally.backup.RedisFileBackups;
import dev.tally.fault.SettingException;
import dev.tally.kafka.TablesTopic;
import dev.tally.place.Place;
import dev.tally.redis.Redis;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Copies the store to a directory or S3 while workers run, and prunes old copies.")
public final class BackupCommand extends TallyCommand {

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
            BackupJob job = new BackupJob(
                    redis,
                    settings().store(),
                    repository,
                    new Backup.Options(keep, evenIfBehind),
                    settings()
                            .mapping()
                            .tables()
                            .source()
                            .or(new TablesTopic(settings().kafka())));
            if (file != null) {
                err().println("Kept " + RedisFileBackups.ship(file, place, keep, Instant.now()) + " in " + place + ".");
            } else if (every == null) {
                err().println(job.runOnce());
            } else {
                StopSignal stop = stopSignal();
                job.repeat(
                        Duration.ofHours(Long.parseLong(every.replaceAll("\\D", ""))), stop::isRequested, stop::await);
            }
        }
        return ExitCode.OK;
    }
}
