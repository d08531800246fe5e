package dev.tally.benchmarks.harness;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.Lease;
import dev.tally.store.write.ShardTransaction;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Flushes batches as a worker does, but without Kafka, under a lease on a partition that no topic has. */
public final class DirectWriter {
    private static final Partition PARTITION = new Partition("loaded", 0);
    private static final Position START = new Position(0, Position.NO_EPOCH, MappingHistory.of("none"));

    private final Lease lease;

    /** Makes the store if need be. */
    public DirectWriter(Shards shards) {
        for (int shard : shards.all()) {
            ShardTransaction position = new ShardTransaction(shards, shard);
            position.move(PARTITION, null, START);
            ShardTransaction.applyAll(
                    shards, List.of(ShardTransaction.create(shards, shard, StoreOrigin.UNKNOWN), position));
        }
        lease = Lease.claim(
                        shards,
                        Map.of(PARTITION, Collections.nCopies(shards.layout().shards(), START)))
                .orElseThrow();
    }

    public synchronized void flush(Batch batch) {
        if (lease.flush(batch, new Lease.Progress(List.of(START), Instant.now(), true), null)
                        .refused()
                > 0) {
            throw new IllegalStateException("A shard refused its flush");
        }
    }
}
