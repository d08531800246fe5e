package dev.tally.store.scan;

import dev.tally.event.Periods;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Which of a shard's hashes can hold selected counts.
 *
 * @param server differs after a restart, a failover or a move, when a cursor from before means nothing
 * @param stamps by the name of each sealed hash; the same for as long as the hash is
 */
record ShardHashListing(String server, List<String> live, Map<String, String> stamps) {
    private static final Script SCRIPT = LuaSource.load("scan/list-hashes.lua");

    static List<ShardHashListing> of(Shards shards, List<Integer> listed, Selection selection) {
        List<byte[]> dates = Resp.arguments(
                KeyNames.number(selection.from()), KeyNames.number(selection.to()), selection.isByMinute());
        return shards
                .run(listed.stream()
                        .map(shard -> shards.call(shard, SCRIPT, dates))
                        .toList())
                .stream()
                .map(ReplyReader::new)
                .map(reply -> new ShardHashListing(
                                reply.text(),
                                reply.list().stream().map(Resp::text).toList(),
                                reply.hash())
                        .neededBy(selection, shards.layout().periods()))
                .toList();
    }

    private ShardHashListing neededBy(Selection selection, Periods periods) {
        Map<String, String> needed = new HashMap<>(stamps);
        needed.keySet().removeIf(name -> !selection.needs(periods, name));
        return new ShardHashListing(
                server,
                live.stream().filter(name -> selection.needs(periods, name)).toList(),
                needed);
    }

    /** Whether each entity has nothing but live counters and one value in each packed hash. */
    boolean isPlain() {
        return Stream.concat(live.stream(), stamps.keySet().stream())
                .allMatch(name -> name.equals(KeyNames.baseName(name)));
    }

    /** The sealed hashes that are new or have changed. */
    List<String> sealedSince(ShardHashListing earlier) {
        return stamps.entrySet().stream()
                .filter(stamp -> !stamp.getValue().equals(earlier.stamps.get(stamp.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }
}
