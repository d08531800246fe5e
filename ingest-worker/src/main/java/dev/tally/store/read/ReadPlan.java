package dev.tally.store.read;

import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.Shards;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A shard's keys, and the series that its live hashes name, as last seen. They say which fields hold an entity's
 * counts. A plan holds no counts, and each {@link ShardRead} checks it against the shard. Immutable.
 */
final class ReadPlan {
    static final ReadPlan EMPTY = new ReadPlan(new byte[0], Map.of());

    /** Enough for a week of packed hours. A backfill makes longer lists, and changes them faster than a plan could pay off. */
    private static final int MAX_CACHED_KEY_LIST_BYTES = 8_192;

    /** A series that a live hash names, with its text in UTF-8. */
    static final class LiveSeries {
        final String text;
        final byte[] bytes;
        final Series series;

        private LiveSeries(String text) {
            this.text = text;
            bytes = Resp.utf8(text);
            series = Series.parse(text);
        }
    }

    /** A key that meta lists. */
    static final class Key {
        final String name;
        final byte[] withPrefix;
        final boolean live;
        final boolean pages;
        /** Empty unless it is a live hash whose series are known. */
        final byte[] seriesNames;

        final List<LiveSeries> series;
        /** The days of which it holds counts, as {@link KeyNames#number} gives them; 0 if it holds none. */
        private final int firstDay;

        private final int lastDay;

        private Key(String name, byte[] withPrefix, byte[] seriesNames) {
            this.name = name;
            this.withPrefix = withPrefix;
            this.seriesNames = seriesNames;
            series = Resp.text(seriesNames).lines().map(LiveSeries::new).toList();
            String base = KeyNames.baseName(name);
            live = KeyNames.isLive(base);
            pages = KeyNames.isPages(name);
            boolean sealed = KeyNames.isSealed(base);
            firstDay = sealed
                    ? KeyNames.number(KeyNames.monthOf(name).atDay(1))
                    : live || KeyNames.isMinutes(base) ? KeyNames.dayOf(name) : 0;
            lastDay = sealed ? KeyNames.number(KeyNames.monthOf(name).atEndOfMonth()) : firstDay;
        }

        /** Whether it is a live hash that may have counters which only its lists can find. */
        boolean hasLists() {
            return live && (KeyNames.isOfBreakdowns(name) || series.size() >= HashFields.MAX_LIVE_NAMES);
        }

        boolean holdsCountsOf(int fromDay, int toDay) {
            return lastDay >= fromDay && firstDay <= toDay;
        }
    }

    private final byte[] keyList;
    private final Map<String, Key> keys;

    private ReadPlan(byte[] keyList, Map<String, Key> keys) {
        this.keyList = keyList;
        this.keys = keys;
    }

    Collection<Key> keys() {
        return keys.values();
    }

    boolean has(String name) {
        return keys.containsKey(name);
    }

    boolean hasAllKeysOf(ReadPlan other) {
        return this == other || keys.keySet().containsAll(other.keys.keySet());
    }

    boolean isWorthCaching() {
        return keyList.length <= MAX_CACHED_KEY_LIST_BYTES;
    }

    /** The plan for this value of meta's "keys": the same object if that has not changed. */
    ReadPlan withKeyList(byte[] newKeyList, Shards shards, int shard) {
        if (Arrays.equals(keyList, newKeyList)) {
            return this;
        }
        Map<String, Key> listed = new LinkedHashMap<>();
        for (String name : Resp.text(newKeyList).split(" ", -1)) {
            if (!name.isEmpty()) {
                Key known = keys.get(name);
                listed.put(
                        name, known != null ? known : new Key(name, Resp.utf8(shards.key(shard, name)), new byte[0]));
            }
        }
        return new ReadPlan(newKeyList, listed);
    }

    ReadPlan withSeriesNames(Map<Key, byte[]> changed) {
        Map<String, Key> all = new LinkedHashMap<>(keys);
        changed.forEach((key, names) -> all.put(key.name, new Key(key.name, key.withPrefix, names)));
        return new ReadPlan(keyList, all);
    }
}
