package dev.tally.store.read;

import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A shard's keys, and the series that its live hashes name, as last seen. They say which fields hold an entity's
 * counts. A plan holds no counts, and is checked against the shard each time that it is used.
 */
final class ReadPlan {
    static final ReadPlan UNKNOWN = new ReadPlan("", new byte[0]);

    /** A key that meta lists. */
    static final class ListedKey {
        final String name;
        final byte[] nameBytes;
        final byte[] withPrefix;
        final boolean live;
        /** Whether it has series that only its index can find. */
        final boolean hasRare;
        /** The days of which it holds counts, as {@link KeyNames#number} gives them; 0 if it holds none. */
        private final int firstDay;

        private final int lastDay;

        private ListedKey(String prefix, String name, List<String> listed) {
            this.name = name;
            nameBytes = Resp.utf8(name);
            withPrefix = Resp.utf8(prefix + name);
            live = KeyNames.isLive(name);
            hasRare = live && listed.contains(KeyNames.rareOf(name));
            boolean sealed = KeyNames.isSealed(name);
            firstDay = sealed ? KeyNames.number(KeyNames.monthOf(name).atDay(1)) : live ? KeyNames.dayOf(name) : 0;
            lastDay = sealed ? KeyNames.number(KeyNames.monthOf(name).atEndOfMonth()) : firstDay;
        }

        boolean holdsCountsOf(int fromDay, int toDay) {
            return lastDay >= fromDay && firstDay <= toDay;
        }
    }

    /** What a live hash names. */
    static final class Named {
        static final Named NOTHING = new Named(new byte[0]);

        final byte[] text;
        final List<byte[]> series;

        Named(byte[] text) {
            this.text = text;
            series = Resp.text(text).lines().map(Resp::utf8).toList();
        }
    }

    private final byte[] keyList;
    private final List<ListedKey> keys;
    private final Map<String, Named> named;

    ReadPlan(String prefix, byte[] keyList) {
        List<String> names = Stream.of(Resp.text(keyList).split(" ", -1))
                .filter(name -> !name.isEmpty())
                .toList();
        List<String> indexes = names.stream().filter(KeyNames::isRare).toList();
        this.keyList = keyList;
        keys = names.stream().map(name -> new ListedKey(prefix, name, indexes)).toList();
        named = Map.of();
    }

    private ReadPlan(ReadPlan before, Map<String, Named> named) {
        keyList = before.keyList;
        keys = before.keys;
        this.named = named;
    }

    boolean isOf(byte[] listed) {
        return Arrays.equals(keyList, listed);
    }

    List<ListedKey> keys() {
        return keys;
    }

    Named namedIn(ListedKey live) {
        return named.getOrDefault(live.name, Named.NOTHING);
    }

    ReadPlan with(Map<String, Named> news) {
        Map<String, Named> all = new HashMap<>(named);
        all.putAll(news);
        return new ReadPlan(this, all);
    }
}
