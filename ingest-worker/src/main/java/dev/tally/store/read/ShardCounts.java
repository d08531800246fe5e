package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.redis.Resp;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.SeriesNames;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Some entities' counts as one shard stores them, read at one instant.
 *
 * @param offsets empty unless they were asked for
 */
record ShardCounts(
        int shard,
        List<String> entities,
        List<HashValues> hashes,
        List<ListReads.Found> lists,
        List<Page> pages,
        Coverage coverage,
        Map<Partition, Long> offsets) {
    /**
     * What one hash holds for each owner in turn: a packed month, the head of its pages, or if the hash is live a count for each of the series.
     *
     * @param breakdowns each entity's owners: the selected breakdowns, or only "" in a hash of the entities' own counts
     * @param values with null where it has no such field
     */
    record HashValues(
            ReadPlan.Key key,
            List<String> breakdowns,
            List<ReadPlan.LiveSeries> series,
            SeriesNames names,
            List<?> values) {
        /** Empty if there is none. In a hash that is not live, the series' index is 0. */
        byte[] value(int entityIndex, int breakdownIndex, int seriesIndex) {
            int width = key.live ? series.size() : 1;
            return Resp.bytes(values.get((entityIndex * breakdowns.size() + breakdownIndex) * width + seriesIndex));
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Page(int entityIndex, HashValues hash, String breakdown, byte[] bytes) {}

    ShardCounts withCoverage(Coverage other) {
        return new ShardCounts(shard, entities, hashes, lists, pages, other, offsets);
    }

    Map<Integer, List<ListReads.Found>> listsByEntity() {
        return lists.stream()
                .collect(Collectors.groupingBy(found -> found.list().entityIndex()));
    }

    /** All that the entity has in hashes that are not live, by hash and breakdown. */
    Map<String, ByteBuffer> packedValues(int entityIndex) {
        Map<String, ByteBuffer> found = new HashMap<>();
        for (HashValues hash : hashes) {
            for (int i = 0; !hash.key.live && i < hash.breakdowns.size(); i++) {
                found.put(hash.key.name + " " + hash.breakdowns.get(i), ByteBuffer.wrap(hash.value(entityIndex, i, 0)));
            }
        }
        found.values().removeIf(value -> !value.hasRemaining());
        return found;
    }

    long heapBytes() {
        long bytes = lists.stream().mapToLong(ListReads.Found::heapBytes).sum()
                + pages.stream().mapToLong(page -> page.bytes.length).sum();
        for (HashValues hash : hashes) {
            for (Object value : hash.values) {
                bytes += Resp.bytes(value).length;
            }
        }
        return bytes;
    }
}
