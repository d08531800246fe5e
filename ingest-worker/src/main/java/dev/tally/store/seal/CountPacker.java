package dev.tally.store.seal;

import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Works out what a packed hash and its pages hold once some live counts are added. The values of a breakdown go to pages,
 * and so does a flood of series, which keeps an owner's own value quick to read and to rewrite.
 */
final class CountPacker {
    /** Only a flood that an earlier release sealed makes one value so large. It is left as it is. */
    private static final long MAX_FETCHED_BYTES = 1 << 20;

    private record Count(CounterField counter, int slot, String value) {
        void addTo(PackedMonth month) {
            for (long addend : LiveValue.addends(value)) {
                month.add(counter.series(), slot, addend);
            }
        }
    }

    private final Shards shards;
    private final int shard;
    private final String hash;
    private final Map<Owner, List<Count>> counts = new LinkedHashMap<>();
    private final Map<Owner, List<Count>> paged = new LinkedHashMap<>();

    CountPacker(Shards shards, int shard, String hash) {
        this.shards = shards;
        this.shard = shard;
        this.hash = hash;
    }

    void add(CounterField counter, int slot, String value) {
        (counter.value().isEmpty() ? counts : paged)
                .computeIfAbsent(counter.owner(), unused -> new ArrayList<>())
                .add(new Count(counter, slot, value));
    }

    /** Adds the updates to the list. False if the owners' values are too large for one step together. */
    boolean pack(List<PackedHashUpdate> updates) {
        if (!counts.isEmpty()) {
            SealedValues stored = fetch(hash, fieldsOf(counts), MAX_FETCHED_BYTES);
            if (!stored.isLarge()) {
                updates.add(packOwnValues(stored));
            } else if (counts.size() == 1) {
                counts.values().forEach(ofOwner -> ofOwner.forEach(this::sendToPages));
            } else {
                return false;
            }
        }
        if (!paged.isEmpty()) {
            updates.add(packPages());
        }
        updates.removeIf(PackedHashUpdate::isEmpty);
        return true;
    }

    private void sendToPages(Count count) {
        paged.computeIfAbsent(count.counter().owner(), unused -> new ArrayList<>())
                .add(count);
    }

    private PackedHashUpdate packOwnValues(SealedValues stored) {
        PackedHashUpdate update = new PackedHashUpdate(hash, stored.names());
        int index = 0;
        for (Map.Entry<Owner, List<Count>> ofOwner : counts.entrySet()) {
            byte[] held = stored.packed(index++);
            PackedMonth month = new PackedMonth();
            int room = PackedMonth.FLOOD_BYTES - held.length;
            boolean gains = false;
            for (Count count : ofOwner.getValue()) {
                String series = count.counter().series();
                boolean named = update.names.tryToName(series);
                room -= named ? 0 : series.length();
                if (named || room >= 0) {
                    count.addTo(month);
                    gains = true;
                } else {
                    sendToPages(count);
                }
            }
            if (gains) {
                update.replace(ofOwner.getKey().field(), held, month.packWith(held, update.names));
            }
        }
        return update;
    }

    private PackedHashUpdate packPages() {
        String pagesHash = KeyNames.pagesOf(hash);
        SealedValues heads = fetch(pagesHash, fieldsOf(paged), Long.MAX_VALUE);
        PackedHashUpdate update = new PackedHashUpdate(pagesHash, heads.names());
        List<PagesUpdate> owners = new ArrayList<>();
        paged.forEach((owner, ofOwner) -> {
            Map<String, PackedMonth> byKey = new HashMap<>();
            for (Count count : ofOwner) {
                String series = count.counter().series();
                String key = PackedPages.key(
                        series, update.names.tryToName(series), count.counter().value());
                count.addTo(byKey.computeIfAbsent(key, unused -> new PackedMonth()));
            }
            owners.add(new PagesUpdate(owner, heads.packed(owners.size()), byKey));
        });
        List<byte[]> fields =
                owners.stream().flatMap(owner -> owner.fieldsToFetch().stream()).toList();
        SealedValues pages = fields.isEmpty() ? heads : fetch(pagesHash, fields, Long.MAX_VALUE);
        // Pages of a later time may use names that these lack. Without them the step is refused, as it would be anyway.
        boolean sameNames = pages.names().equals(heads.names());
        Iterator<byte[]> fetched = IntStream.range(0, fields.size())
                .mapToObj(i -> sameNames ? pages.packed(i) : new byte[0])
                .iterator();
        owners.forEach(owner -> owner.addTo(update, fetched::next));
        return update;
    }

    private static List<byte[]> fieldsOf(Map<Owner, ?> owners) {
        return owners.keySet().stream().map(Owner::field).toList();
    }

    private SealedValues fetch(String name, List<byte[]> fields, long maxBytes) {
        return SealedValues.parse(shards.run(SealedValues.fetch(shards, shard, name, fields, maxBytes)));
    }
}
