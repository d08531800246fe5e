package dev.tally.benchmarks.peer;

import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** A micro-batch: what each counter has gained since the last flush. A sum keeps no object alive but its entity. */
final class PeerSums {
    private record Hash(int epochDay, String event) {}

    private final Map<Hash, Object2LongOpenHashMap<String>> sums = new HashMap<>();

    void add(PeerCounter counter, long count) {
        sums.computeIfAbsent(new Hash(counter.epochDay(), counter.event()), absent -> new Object2LongOpenHashMap<>())
                .addTo(counter.entity(), count);
    }

    /** The tables that were in use keep their size for the next batch. */
    void drainTo(ObjLongConsumer<PeerCounter> sink) {
        sums.values().removeIf(Map::isEmpty);
        sums.forEach((hash, byEntity) -> {
            byEntity.object2LongEntrySet()
                    .fastForEach(sum ->
                            sink.accept(new PeerCounter(hash.epochDay, hash.event, sum.getKey()), sum.getLongValue()));
            byEntity.clear();
        });
    }
}
