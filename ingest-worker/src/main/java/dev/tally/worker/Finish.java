package dev.tally.worker;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.Log;
import dev.tally.ingest.Stop;
import dev.tally.ingest.Survey;
import dev.tally.store.Shards;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Tells when the whole group has brought Redis up to where the topics once ended. */
final class Finish {
    private static final Duration INTERVAL = Duration.ofMillis(500);

    private final Shards shards;
    private final Log log;
    private final Log.Bounds target;
    private long askedNanos = System.nanoTime() - INTERVAL.toNanos();

    Finish(Shards shards, Log log, Log.Bounds target) {
        this.shards = shards;
        this.log = log;
        this.target = target;
    }

    /** Throws if all that is left lies in partitions that are stopped */
    boolean isReached() {
        if (System.nanoTime() - askedNanos < INTERVAL.toNanos()) {
            return false;
        }
        List<Stop> stops = new ArrayList<>();
        try {
            Survey survey = new Survey(shards, log);
            for (Map.Entry<Partition, Log.Extent> wanted : target.extents().entrySet()) {
                Partition partition = wanted.getKey();
                Stop stop = survey.has(partition) ? survey.stop(partition).orElse(null) : null;
                if (stop != null) {
                    stops.add(stop);
                } else if (survey.has(partition)
                        && !survey.isCountedUpTo(partition, wanted.getValue().end())) {
                    return false;
                }
            }
        } catch (UnavailableException willBeAskedAgain) {
            return false;
        } finally {
            askedNanos = System.nanoTime();
        }
        if (!stops.isEmpty()) {
            throw new TallyException(stops.get(0).advice());
        }
        return true;
    }
}
