package dev.tally.store.scan;

import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Map;

/**
 * Which of a shard's hashes can hold selected counts.
 *
 * @param server differs after a restart, a failover or a move, when a cursor from before means nothing
 * @param stamps by the name of each sealed hash; the same for as long as the hash is
 */
record ShardHashListing(String server, List<String> live, Map<String, String> stamps) {
    static List<ShardHashListing> of(Shards shards, List<Integer> some, Selection selection) {
        List<byte[]> dates = Resp.arguments(KeyNames.number(selection.from()), KeyNames.number(selection.to()));
        return shards
                .run(some.stream()
                        .map(shard -> shards.call(shard, ListHashesScript.SCRIPT, dates))
                        .toList())
                .stream()
                .map(Resp::list)
                .map(reply -> new ShardHashListing(
                        Resp.text(reply.get(0)),
                        Resp.list(reply.get(1)).stream().map(Resp::text).toList(),
                        Resp.hash(reply.get(2))))
                .toList();
    }

    /** The sealed hashes that are new or have changed. */
    List<String> sealedSince(ShardHashListing earlier) {
        return stamps.entrySet().stream()
                .filter(stamp -> !stamp.getValue().equals(earlier.stamps.get(stamp.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }
}
