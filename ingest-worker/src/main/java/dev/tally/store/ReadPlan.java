package dev.tally.store;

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
        /** The days of which it holds counts, as {@link Keys#number} gives them; 0 if it holds none. */
        private final int firstDay;

        private final int lastDay;

        private ListedKey(String prefix, String name, List<String> listed) {
            this.name = name;
            nameBytes = Wire.utf8(name);
            withPrefix = Wire.utf8(prefix + name);
            live = Keys.isLive(name);
            hasRare = live && listed.contains(Keys.rareOf(name));
            boolean sealed = Keys.isSealed(name);
            firstDay = sealed ? Keys.number(Keys.monthOf(name).atDay(1)) : live ? Keys.dayOf(name) : 0;
            lastDay = sealed ? Keys.number(Keys.monthOf(name).atEndOfMonth()) : firstDay;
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
            series = Wire.text(text).lines().map(Wire::utf8).toList();
        }
    }

    private final byte[] keyList;
    private final List<ListedKey> keys;
    private final Map<String, Named> named;

    ReadPlan(String prefix, byte[] keyList) {
        List<String> names = Stream.of(Wire.text(keyList).split(" ", -1))
                .filter(name -> !name.isEmpty())
                .toList();
        List<String> indexes = names.stream().filter(Keys::isRare).toList();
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
