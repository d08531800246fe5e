package dev.tally.ingest.resume;

import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.generation.GenerationSwitch;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreDescriptor;
import dev.tally.store.shard.StoreLocation;
import dev.tally.store.shard.StoreMovedException;
import dev.tally.store.write.CreationTime;
import dev.tally.store.write.ShardTransaction;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a worker's store, or makes it. */
public final class StoreOpener {
    private static final Logger LOG = LoggerFactory.getLogger(StoreOpener.class);

    private StoreOpener() {}

    public static Shards open(ScriptRunner redis, StoreSettings settings, TopicLog log, StartPosition start) {
        Optional<Shards> found = Shards.find(redis, settings);
        while (found.isEmpty()) {
            Optional<StoreDescriptor> lost = log.storeDescriptor().map(StoreDescriptor::parse);
            Layout layout = lost.map(was -> was.layoutFor(settings))
                    .orElseGet(() ->
                            Layout.forNewStore(settings, redis.deployments().size()));
            Shards shards = new Shards(StoreLocation.current(redis, settings).location(), settings, layout);
            shards.checkEviction();
            // Commits alone also show that the store was lost, but not where it began.
            boolean isNew = lost.isEmpty() && !log.hasCommits();
            StoreOrigin origin = isNew
                    ? originAt(start, log, layout.zone())
                    : lost.map(StoreDescriptor::origin).orElse(StoreOrigin.UNKNOWN);
            if (!isNew) {
                LOG.warn(
                        "Redis has lost the store {}: making it again in the zone {}, to be recounted",
                        settings.name(),
                        Layout.nameOf(layout.zone()));
            }
            // Of workers that start together, the one that makes shard 0 decides.
            ShardTransaction first = CreationTime.recordedBy(ShardTransaction.create(shards, 0, origin), Instant.now());
            if (ShardTransaction.applyAll(shards, List.of(first)) == 0) {
                ShardTransaction.applyAll(
                        shards,
                        IntStream.range(1, shards.layout().shards())
                                .mapToObj(shard -> ShardTransaction.create(shards, shard, origin))
                                .toList());
            }
            found = Shards.find(redis, settings);
        }
        return found.get();
    }

    /**
     * Redis may have gone back to before a recount's switch, which Kafka still has on record.
     *
     * @throws StoreMovedException if the switch could be made again
     */
    public static void redoForgottenSwitch(Shards shards, TopicLog log) {
        log.storeDescriptor()
                .map(StoreDescriptor::parse)
                .filter(last -> last.generation().number() > shards.generation().number())
                .ifPresent(last -> {
                    if (GenerationSwitch.redo(shards, last.generation(), last.layout())) {
                        throw new StoreMovedException(shards, last.generation());
                    } else if (!last.origin().equals(StoreDescriptor.of(shards).origin())
                            || !last.layout().equals(shards.layout())) {
                        LOG.warn("Redis has gone back to before the last recount, which is undone: run it again");
                    }
                });
    }

    /** Completes the switch that has moved the store, so that opening it again leads to its generation in use. */
    public static void follow(StoreMovedException moved) {
        moved.successor().ifPresent(next -> GenerationSwitch.complete(moved.shards(), next));
    }

    private static StoreOrigin originAt(StartPosition start, TopicLog log, ZoneId zone) {
        Map<Partition, StoreOrigin.Entry> starts = new HashMap<>();
        List<Instant> missedUntil = new ArrayList<>();
        log.bounds().extents().forEach((partition, extent) -> {
            // Copies that an earlier store of this name replayed are no business of this one.
            boolean replay = log.isReplay(partition.topic());
            long offset = replay || start instanceof StartPosition.Latest ? extent.end() : extent.start();
            if (!replay && start instanceof StartPosition.OnDate onDate) {
                Instant midnight = onDate.date().atStartOfDay(zone).toInstant();
                offset = log.offsetAt(partition, midnight).orElse(extent.end());
                if (offset > extent.start()) {
                    missedUntil.add(midnight.minusMillis(1));
                } else if (offset > 0) {
                    missedUntil.add(log.timeAt(partition, offset));
                }
            } else if (!replay && offset > 0) {
                missedUntil.add(log.timeAt(partition, offset));
            }
            starts.put(partition, new StoreOrigin.Entry(extent.topicId(), offset));
        });
        return new StoreOrigin(
                starts, missedUntil.stream().max(Comparator.naturalOrder()).orElse(null));
    }
}
