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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks, on a thread of its own, that the rest of the group has this worker's mapping, topics and Redis. */
final class GroupWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    /** A quick rolling restart is not worth a line. */
    private static final Duration QUIET = Duration.ofSeconds(15);
    /** After this a worker never gives way, so that one stray worker on an old copy cannot end a whole group. */
    private static final Duration PROBATION = Duration.ofMinutes(2);
    /** For reading every shard, once the probation is over. */
    private static final Duration SURVEY_INTERVAL = Duration.ofMinutes(1);

    private final KafkaGroup group;
    private final Shards shards;
    private final TopicLog log;
    private final SecondStoreGuard guard;
    private final Instant storeMade;
    private final Instant started = Instant.now();
    private final ThrottledLog disagreements = new ThrottledLog();
    private final ThrottledLog otherStores = new ThrottledLog();
    private final RepeatingTask task;
    private Instant agreed = started;
    private Instant surveyed = started;
    private volatile @Nullable SettingException refusal;

    GroupWatch(KafkaGroup group, Shards shards, TopicLog log, SecondStoreGuard guard, Instant storeMade) {
        this.group = group;
        this.shards = shards;
        this.log = log;
        this.guard = guard;
        this.storeMade = storeMade;
        task = new RepeatingTask("tally-group-watch", INTERVAL, INTERVAL, this::look);
    }

    /** What the others check this worker by. */
    Function<Partition, CommitMetadata> metadata(
            List<String> topics, MappingDecoders mappings, WorkerLiveness liveness) {
        String topicsDigest =
                Integer.toHexString(topics.stream().sorted().toList().hashCode());
        return partition -> new CommitMetadata(
                Instant.now(),
                started,
                storeMade,
                liveness.progress().fullFlushes(),
                liveness.progress().inEveryShard(partition),
                mappings.id(),
                topicsDigest);
    }

    /** Throws if this worker has turned out to be on a second store. */
    void check() {
        SettingException found = refusal;
        if (found != null) {
            throw found;
        }
    }

    private void look() {
        try {
            KafkaGroup.Members members = group.members();
            Map<Partition, KafkaGroup.Commit> commits = members.count() > 1 ? group.commits() : Map.of();
            Instant now = Instant.now();
            report(WorkerMismatch.among(members, commits, now), now);
            boolean onProbation = now.isBefore(started.plus(PROBATION));
            if (!commits.isEmpty() && (onProbation || now.isAfter(surveyed.plus(SURVEY_INTERVAL)))) {
                surveyed = now;
                compareWithRedis(commits, onProbation);
            }
        } catch (TallyException e) {
            LOG.debug("The group was not checked", e);
        }
    }

    private void report(List<WorkerMismatch> found, Instant now) {
        if (found.isEmpty()) {
            agreed = now;
            disagreements.resolve("The workers have one configuration again");
        } else if (now.isAfter(agreed.plus(QUIET))) {
            found.forEach(each -> disagreements.warn(each.message()));
        }
    }

    private void compareWithRedis(Map<Partition, KafkaGroup.Commit> commits, boolean onProbation) {
        StoreSnapshot snapshot = new StoreSnapshot(shards, log);
        guard.flushedElsewhere(
                        commits,
                        (partition, offset) -> snapshot.has(partition)
                                && snapshot.offsets(partition).lowest() < offset)
                .ifPresent(other -> {
                    if (onProbation && other.storeMade().isBefore(storeMade)) {
                        refusal = guard.refusalOfSecondStore();
                    } else {
                        otherStores.warn(guard.warning());
                    }
                });
    }

    @Override
    public void close() {
        task.close();
    }
}
