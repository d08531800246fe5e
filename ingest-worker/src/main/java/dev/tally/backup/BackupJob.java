package dev.tally.backup;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.mapping.TableSource;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Backs up one store to one repository, once or at an interval. */
public record BackupJob(
        ScriptRunner redis,
        StoreSettings store,
        BackupRepository repository,
        Backup.Options options,
        TableSource tables) {
    private static final Logger LOG = LoggerFactory.getLogger(BackupJob.class);
    private static final Duration RETRY = Duration.ofMinutes(5);

    /** Returns a line that says what it did. */
    public String runOnce() {
        Backup.Outcome made = Backup.make(Shards.open(redis, store), repository, options, tables, Instant.now());
        return "Backed up " + repository.store() + " to " + repository.place() + " as " + made.id() + " ("
                + FileUtils.byteCountToDisplaySize(made.bytes()) + "); pruned " + made.pruned() + ".";
    }

    /** It goes by the newest backup's time, so that restarts neither skip one nor crowd out the old ones. */
    public void repeat(Duration interval, BooleanSupplier stopRequested, Consumer<Duration> sleep) {
        while (!stopRequested.getAsBoolean()) {
            Duration pause = interval;
            try {
                Duration age = repository
                        .newestTime()
                        .map(time -> Duration.between(time, Instant.now()))
                        .orElse(interval);
                if (age.abs().compareTo(interval) >= 0) {
                    LOG.info("{}", runOnce());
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
            sleep.accept(pause);
        }
    }
}
