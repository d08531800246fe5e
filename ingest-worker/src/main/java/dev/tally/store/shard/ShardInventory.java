package dev.tally.store.shard;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.RetentionMonths;
import java.time.Instant;
import java.time.YearMonth;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which keys a shard lists.
 *
 * @param serverTime by the clock of the shard's server
 * @param sizes by key name; negative for a key that is missing
 * @param retention as the shard has recorded it; null if the shard does not exist
 * @param waitingRetention a shorter one that a worker was given, followed by the second when it said so; else empty
 */
public record ShardInventory(
        int shard,
        Instant serverTime,
        @Nullable YearMonth floor,
        Map<String, Long> sizes,

        @Nullable RetentionMonths retention,
        String waitingRetention,
        MinuteWindow minutes) {
    private static final Script SCRIPT = LuaSource.load("shard/inspect-shard.lua");

    /** An inventory and, if they were asked for, the hashes {@code meta} and {@code fresh}. */
    record Inspection(ShardInventory inventory, Map<String, String> meta, Map<String, String> fresh) {}

    public static List<ShardInventory> ofAll(Shards shards) {
        return inspect(shards, false).map(Inspection::inventory).toList();
    }

    /** Parses lazily, so that only one shard's hashes are held as text at a time. */
    static Stream<Inspection> inspect(Shards shards, boolean withHashes) {
        List<Instant> times = shards.serverTimes(shards.all());
        List<Object> replies = shards.run(shards.all().stream()
                .map(shard -> shards.call(shard, SCRIPT, Resp.arguments(withHashes)))
                .toList());
        return shards.all().stream().map(shard -> parse(shard, times.get(shard), new ReplyReader(replies.get(shard))));
    }

    private static Inspection parse(int shard, Instant serverTime, ReplyReader reply) {
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (ReplyReader keys = reply.array(); keys.hasNext(); ) {
            sizes.put(keys.text(), keys.number());
        }
        ReplyReader retention = reply.array();
        ShardInventory inventory = new ShardInventory(
                shard,
                serverTime,
                KeyNames.floor(reply.number()),
                sizes,
                retention.hasNext() ? RetentionMonths.parse(retention.text()) : null,
                retention.hasNext() ? retention.text() : "",
                retention.hasNext() ? MinuteWindow.parse(retention.text(), retention.text()) : MinuteWindow.OFF);
        return new Inspection(inventory, reply.hash(), reply.hash());
    }

    public List<String> missingKeys() {
        return sizes.entrySet().stream()
                .filter(size -> size.getValue() < 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    public long parked() {
        return Math.max(0, sizes.getOrDefault(KeyNames.PARKED, 0L));
    }

    /** The months that the shard has visitors for. */
    public List<YearMonth> sketchMonths() {
        return sizes.keySet().stream()
                .filter(KeyNames::holdsVisitors)
                .map(KeyNames::monthOf)
                .toList();
    }

    public List<YearMonth> breakdownMonths() {
        return sizes.keySet().stream()
                .filter(KeyNames::isOfBreakdowns)
                .map(KeyNames::monthOf)
                .toList();
    }

    /** The months that the shard has counts for, some more than once. */
    public List<YearMonth> countMonths() {
        return sizes.keySet().stream()
                .filter(name -> KeyNames.isLive(name) || KeyNames.isSealed(name))
                .map(KeyNames::monthOf)
                .toList();
    }

    /** Empty if the shard holds no counts. */
    public Optional<YearMonth> newestMonth() {
        return countMonths().stream().max(Comparator.naturalOrder());
    }
}
