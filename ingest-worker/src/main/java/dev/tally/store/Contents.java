package dev.tally.store;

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
public record Contents(
        int shard,
        Instant serverTime,
        @Nullable YearMonth floor,
        Map<String, Long> sizes,
        boolean hasDiscards,
        @Nullable RetentionMonths retention,
        String waitingRetention) {
    public static List<Contents> ofAll(Shards shards) {
        List<Object> replies = inspect(shards, "contents");
        return shards.all().stream()
                .map(shard -> parse(shard, Wire.list(replies.get(shard))))
                .toList();
    }

    static List<Object> inspect(Shards shards, String depth) {
        return shards.run(shards.all().stream()
                .map(shard -> shards.call(shard, Scripts.INSPECT, Wire.arguments(depth)))
                .toList());
    }

    static Contents parse(int shard, List<?> reply) {
        List<?> names = Wire.list(reply.get(2));
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            sizes.put(
                    Wire.text(names.get(i)), Wire.number(Wire.list(reply.get(3)).get(i)));
        }
        List<?> retention = Wire.list(reply.get(7));
        return new Contents(
                shard,
                Instant.ofEpochSecond(Long.parseLong(Wire.text(reply.get(0)))),
                Keys.floor(Wire.number(reply.get(1))),
                sizes,
                Wire.number(reply.get(6)) > 0,
                retention.isEmpty() ? null : RetentionMonths.parse(Wire.text(retention.get(0))),
                retention.isEmpty() ? "" : Wire.text(retention.get(1)));
    }

    public List<String> missingKeys() {
        return sizes.entrySet().stream()
                .filter(size -> size.getValue() < 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    public long parked() {
        return Math.max(0, sizes.getOrDefault(Keys.PARKED, 0L));
    }

    /** The months that the shard has visitors for. */
    public List<YearMonth> sketchMonths() {
        return sizes.keySet().stream().filter(Keys::isIndex).map(Keys::monthOf).toList();
    }

    /** The months that the shard has counts for, some more than once. */
    List<YearMonth> countMonths() {
        return sizes.keySet().stream()
                .filter(name -> Keys.isLive(name) || Keys.isSealed(name))
                .map(Keys::monthOf)
                .toList();
    }

    /** Empty if the shard holds no counts. */
    public Optional<YearMonth> newestMonth() {
        return countMonths().stream().max(Comparator.naturalOrder());
    }
}
