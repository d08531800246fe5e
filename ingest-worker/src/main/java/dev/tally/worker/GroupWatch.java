package dev.tally.worker;

import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.CommitMetadata;
import dev.tally.kafka.KafkaGroup;
import dev.tally.metrics.WorkerMismatch;
import dev.tally.store.shard.Shards;
import dev.tally.support.RepeatingTask;
import dev.tally.support.ThrottledLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks, on a thread of its own, that the rest of the group has this worker's mapping, topics and Redis. */
final class GroupWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    /** A quick rolling restart is not worth a warning. */
    private static final Duration MISMATCH_GRACE = Duration.ofSeconds(15);
    /** After this a worker only warns, so that one stray worker on an old copy cannot end a whole group. */
    private static final Duration STARTUP_PERIOD = Duration.ofMinutes(2);
    /** For reading every shard, once the startup period is over. */
    private static final Duration SNAPSHOT_INTERVAL = Duration.ofMinutes(1);

    private final KafkaGroup group;
    private final Shards shards;
    private final TopicLog log;
    private final SecondStoreGuard guard;
    private final Instant storeCreated;
    private final Instant started = Instant.now();
    private final ThrottledLog mismatchLog = new ThrottledLog();
    private final ThrottledLog secondStoreLog = new ThrottledLog();
    private final RepeatingTask task;
    private Instant lastConsistent = started;
    private Instant lastSnapshot = started;
    private boolean inDoubt = true;
    private volatile @Nullable SettingException failure;

    GroupWatch(KafkaGroup group, Shards shards, TopicLog log, SecondStoreGuard guard, Instant storeCreated) {
        this.group = group;
        this.shards = shards;
        this.log = log;
        this.guard = guard;
        this.storeCreated = storeCreated;
        task = new RepeatingTask("tally-group-watch", INTERVAL, INTERVAL, this::checkGroup);
    }

    /** The commit metadata by which the other workers check this one. */
    Function<Partition, CommitMetadata> metadata(
            List<String> topics, MappingDecoders mappings, WorkerLiveness liveness) {
        String topicsDigest =
                Integer.toHexString(topics.stream().sorted().toList().hashCode());
        return partition -> new CommitMetadata(
                Instant.now(),
                started,
                storeCreated,
                liveness.progress().fullFlushes(),
                liveness.progress().inEveryShard(partition),
                mappings.id(),
                topicsDigest);
    }

    /** Throws if this worker has turned out to be on a second store. */
    void check() {
        SettingException found = failure;
        if (found != null) {
            throw found;
        }
    }

    private void checkGroup() {
        try {
            KafkaGroup.Members members = group.members();
            Map<Partition, KafkaGroup.Commit> commits = members.count() > 1 ? group.commits() : Map.of();
            Instant now = Instant.now();
            report(WorkerMismatch.among(members, commits, now), now);
            boolean startingUp = now.isBefore(started.plus(STARTUP_PERIOD));
            // A snapshot costs Redis more than a second of flushes, so they are frequent only while there is a doubt.
            if (!commits.isEmpty() && ((startingUp && inDoubt) || now.isAfter(lastSnapshot.plus(SNAPSHOT_INTERVAL)))) {
                lastSnapshot = now;
                compareWithRedis(commits, startingUp);
            }
        } catch (TallyException e) {
            LOG.debug("The group was not checked", e);
        }
    }

    private void report(List<WorkerMismatch> found, Instant now) {
        if (found.isEmpty()) {
            lastConsistent = now;
            mismatchLog.resolve("The workers have one configuration again");
        } else if (now.isAfter(lastConsistent.plus(MISMATCH_GRACE))) {
            found.forEach(each -> mismatchLog.warn(each.message()));
        }
    }

    private void compareWithRedis(Map<Partition, KafkaGroup.Commit> commits, boolean startingUp) {
        StoreSnapshot snapshot = new StoreSnapshot(shards, log);
        BiPredicate<Partition, Long> lacks = (partition, offset) ->
                snapshot.has(partition) && snapshot.offsets(partition).lowest() < offset;
        inDoubt = commits.entrySet().stream()
                .anyMatch(commit -> commit.getValue()
                        .metadata()
                        .map(metadata -> lacks.test(commit.getKey(), metadata.inEveryShard()))
                        .orElse(true));
        guard.flushedElsewhere(commits, lacks).ifPresent(other -> {
            if (startingUp && other.storeCreated().isBefore(storeCreated)) {
                failure = guard.secondStoreError();
            } else {
                secondStoreLog.warn(guard.warning());
            }
        });
    }

    @Override
    public void close() {
        task.close();
    }
}
