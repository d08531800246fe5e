package dev.tally.store;

import dev.tally.store.CounterSource.Selection;
import java.util.List;
import java.util.Map;

/**
 * Which of a shard's hashes can hold selected counts.
 *
 * @param server differs after a restart, a failover or a move, when a cursor from before means nothing
 * @param stamps by the name of each sealed hash; the same for as long as the hash is
 */
record Outline(String server, List<String> live, Map<String, String> stamps) {
    static List<Outline> of(Shards shards, List<Integer> some, Selection selection) {
        List<byte[]> dates = Wire.arguments(Keys.number(selection.from()), Keys.number(selection.to()));
        return shards
                .run(some.stream()
                        .map(shard -> shards.call(shard, Scripts.OUTLINE, dates))
                        .toList())
                .stream()
                .map(Wire::list)
                .map(reply -> new Outline(
                        Wire.text(reply.get(0)),
                        Wire.list(reply.get(1)).stream().map(Wire::text).toList(),
                        Wire.hash(reply.get(2))))
                .toList();
    }

    /** The sealed hashes that are new or have changed. */
    List<String> sealedSince(Outline earlier) {
        return stamps.entrySet().stream()
                .filter(stamp -> !stamp.getValue().equals(earlier.stamps.get(stamp.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }
}
