package dev.tally.store.shard;

import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.maintenance.Retention;
import java.time.Instant;
import java.time.YearMonth;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which keys a shard lists.
 *
 * @param serverTime by the clock of the shard's server
 * @param sizes by key name; negative for a key that is missing
 * @param hasDiscards whether sketches await the sweep, or may have strayed
 * @param retention as the shard has recorded it; null if the shard does not exist
 * @param waitingRetention a shorter one that a worker was given, as {@link Retention} notes it; else empty
 */
public record ShardInventory(
        int shard,
        Instant serverTime,
        @Nullable YearMonth floor,
        Map<String, Long> sizes,
        boolean hasDiscards,
        @Nullable RetentionMonths retention,
        String waitingRetention) {
    public static List<ShardInventory> ofAll(Shards shards) {
        List<Object> replies = inspect(shards, "contents");
        return shards.all().stream()
                .map(shard -> parse(shard, Resp.list(replies.get(shard))))
                .toList();
    }

    static List<Object> inspect(Shards shards, String depth) {
        return shards.run(shards.all().stream()
                .map(shard -> shards.call(shard, InspectShardScript.SCRIPT, Resp.arguments(depth)))
                .toList());
    }

    static ShardInventory parse(int shard, List<?> reply) {
        List<?> names = Resp.list(reply.get(2));
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            sizes.put(
                    Resp.text(names.get(i)), Resp.number(Resp.list(reply.get(3)).get(i)));
        }
        List<?> retention = Resp.list(reply.get(7));
        return new ShardInventory(
                shard,
                Instant.ofEpochSecond(Long.parseLong(Resp.text(reply.get(0)))),
                KeyNames.floor(Resp.number(reply.get(1))),
                sizes,
                Resp.number(reply.get(6)) > 0,
                retention.isEmpty() ? null : RetentionMonths.parse(Resp.text(retention.get(0))),
                retention.isEmpty() ? "" : Resp.text(retention.get(1)));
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
                .filter(KeyNames::isIndex)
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
