package dev.tally.worker;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.StopReason;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Tells when the whole group has brought Redis up to where the topics once ended. */
final class CatchUpCheck {
    private static final Duration INTERVAL = Duration.ofMillis(500);

    private final Shards shards;
    private final TopicLog log;
    private final TopicLog.Bounds target;
    private long lastCheckNanos = System.nanoTime() - INTERVAL.toNanos();

    CatchUpCheck(Shards shards, TopicLog log, TopicLog.Bounds target) {
        this.shards = shards;
        this.log = log;
        this.target = target;
    }

    /** Throws if all that is left lies in partitions that are stopped */
    boolean isReached() {
        if (System.nanoTime() - lastCheckNanos < INTERVAL.toNanos()) {
            return false;
        }
        List<StopReason> stops = new ArrayList<>();
        try {
            StoreSnapshot snapshot = new StoreSnapshot(shards, log);
            for (Map.Entry<Partition, TopicLog.OffsetRange> wanted :
                    target.extents().entrySet()) {
                Partition partition = wanted.getKey();
                StopReason stop =
                        snapshot.has(partition) ? snapshot.stop(partition).orElse(null) : null;
                if (stop != null) {
                    stops.add(stop);
                } else if (snapshot.has(partition)
                        && !snapshot.isCountedUpTo(partition, wanted.getValue().end())) {
                    return false;
                }
            }
        } catch (UnavailableException retriedLater) {
            return false;
        } finally {
            lastCheckNanos = System.nanoTime();
        }
        if (!stops.isEmpty()) {
            throw new TallyException(stops.get(0).advice());
        }
        return true;
    }
}
