package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.redis.Resp;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.SeriesNames;
import java.util.List;
import java.util.Map;

/**
 * Some entities' counts as one shard stores them, read at one instant.
 *
 * @param offsets empty unless they were asked for
 */
record ShardCounts(
        int shard,
        List<String> entities,
        List<HashValues> hashes,
        List<RarePage> rarePages,
        Coverage coverage,
        Map<Partition, Long> offsets) {

    /**
     * What one hash holds for each entity in turn: a packed month, or if it is live a count for each of the series.
     *
     * @param values with null where it has no such field
     */
    record HashValues(ReadPlan.Key key, List<ReadPlan.LiveSeries> series, SeriesNames names, List<?> values) {}

    /**
     * One entity's counts of series that a live hash does not name, which only its index can find.
     *
     * @param lines a series and its count on alternate lines
     * @param version changes when counts of the hash are sealed or given up as lost
     * @param cursor where the next page begins, in hex; empty if none is left to read
     */
    record RarePage(String hash, String entity, String lines, String version, String cursor) {}

    ShardCounts withRarePages(List<RarePage> all) {
        return new ShardCounts(shard, entities, hashes, all, coverage, offsets);
    }

    long heapBytes() {
        long bytes = rarePages.stream().mapToLong(page -> page.lines.length()).sum();
        for (HashValues hash : hashes) {
            for (Object value : hash.values) {
                bytes += Resp.bytes(value).length;
            }
        }
        return bytes;
    }
}
