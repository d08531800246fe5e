package dev.tally.store.seal;

import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedSlot;
import dev.tally.store.leaders.MonthLeadersUpdate;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Seals the live periods of one shard and month: it scans them once, and packs what it has buffered as it goes. */
final class MonthSealer {
    /** Keeps a batch to a few milliseconds of Redis. */
    private static final int BATCH_FIELDS = 1_000;

    /** Bounds the sealer's memory, at about 50,000 ordinary fields. */
    private static final long MAX_BUFFERED_BYTES = 16 << 20;
    /** What a buffered field takes besides its text, roughly. */
    private static final int FIELD_BYTES = 280;
    /** A packed month takes a run for each addend, so a counter with more is smaller left live. */
    private static final int MAX_ADDENDS = 1_000;

    @SuppressWarnings("ArrayRecordComponent")
    private record LiveCount(
            String key, List<PackedSlot> slots, byte[] field, CounterField counter, String value, int pageOrder) {}

    private final Shards shards;
    private final Periods periods;
    private final int shard;
    private final BooleanSupplier stopping;
    /** By owner, so that each packed month is rewritten once for all its days and events. */
    private final Map<Owner, List<LiveCount>> buffered = new LinkedHashMap<>();
    /** HSCAN may give a field twice, and it must be packed once. One that has been sealed since fails its batch. */
    private final Set<Map.Entry<String, CounterField>> seen = new HashSet<>();
    /** The heads and chunks of lists, by live hash. */
    private final Map<String, List<byte[]>> listParts = new HashMap<>();

    private final List<String> liveNames;
    private final MonthLeadersUpdate leaders;
    private long bufferedBytes;
    private long moved;

    MonthSealer(Shards shards, int shard, List<String> liveNames, BooleanSupplier stopping) {
        this.shards = shards;
        this.shard = shard;
        this.liveNames = liveNames;
        this.stopping = stopping;
        periods = shards.layout().periods();
        leaders = new MonthLeadersUpdate(
                shards,
                shard,
                liveNames.stream().map(name -> KeyNames.periodOf(periods, name)).toList());
    }

    /** Returns how many fields moved. */
    long seal() {
        new HashScanner(shards)
                .walk(
                        liveNames.stream()
                                .map(name -> new HashScanner.Hash(shard, name))
                                .toList(),
                        (hash, page) -> {
                            List<PackedSlot> slots = slotsOf(hash.name());
                            for (int i = 0; i < page.size(); i += 2) {
                                byte[] field = Resp.bytes(page.get(i));
                                if (CounterField.isList(field)) {
                                    listParts
                                            .computeIfAbsent(hash.name(), unused -> new ArrayList<>())
                                            .add(field);
                                } else {
                                    buffer(hash.name(), slots, field, Resp.text(page.get(i + 1)));
                                }
                            }
                            if (bufferedBytes >= MAX_BUFFERED_BYTES) {
                                sealBuffered();
                            }
                            return !stopping.getAsBoolean();
                        });
        sealBuffered();
        leaders.save();
        listParts.forEach((name, parts) -> ListPruner.prune(shards, shard, name, parts, stopping));
        return moved;
    }

    private List<PackedSlot> slotsOf(String liveName) {
        return PackedSlot.of(periods, KeyNames.periodOf(periods, liveName)).stream()
                .map(slot -> KeyNames.isOfBreakdowns(liveName)
                        ? new PackedSlot(KeyNames.ofBreakdowns(slot.hash()), slot.slot())
                        : slot)
                .toList();
    }

    private void buffer(String key, List<PackedSlot> slots, byte[] field, String value) {
        CounterField counter = CounterField.parse(field);
        if (counter == null || !seen.add(Map.entry(key, counter))) {
            return;
        }
        bufferedBytes += FIELD_BYTES + 2L * field.length;
        try {
            if (LiveValue.addends(value).length <= MAX_ADDENDS) {
                // Pages go by a hash's last bits.
                int pageOrder =
                        Integer.reverse(PackedPages.hash(PackedPages.key(counter.series(), true, counter.value())));
                buffered.computeIfAbsent(counter.owner(), unused -> new ArrayList<>())
                        .add(new LiveCount(key, slots, field, counter, value, pageOrder));
            }
        } catch (NumberFormatException foreign) {
            // Not a count, so not ours to move. A read of that counter reports it.
        }
    }

    private void sealBuffered() {
        List<LiveCount> all = new ArrayList<>();
        for (List<LiveCount> ofOwner : buffered.values()) {
            // So that each batch of a large owner rewrites few of its pages.
            ofOwner.sort(Comparator.comparingInt(LiveCount::pageOrder));
            all.addAll(ofOwner);
        }
        for (int from = 0; from < all.size() && !stopping.getAsBoolean(); from += BATCH_FIELDS) {
            sealBatch(all.subList(from, Math.min(all.size(), from + BATCH_FIELDS)));
        }
        buffered.clear();
        seen.clear();
        bufferedBytes = 0;
    }

    private void sealBatch(List<LiveCount> batch) {
        SealMonthScript script = new SealMonthScript();
        Map<String, CountPacker> byHash = new LinkedHashMap<>();
        for (LiveCount count : batch) {
            script.deleteLive(count.key(), count.field(), count.value());
            for (PackedSlot slot : count.slots()) {
                byHash.computeIfAbsent(slot.hash(), hash -> new CountPacker(shards, shard, hash))
                        .add(count.counter(), slot.slot(), count.value());
            }
        }
        List<PackedHashUpdate> updates = new ArrayList<>();
        if (byHash.values().stream().allMatch(packer -> packer.pack(updates))) {
            if (script.run(shards, shard, updates)) {
                moved += batch.size();
                script.report(updates.get(0), leaders);
            }
        } else {
            sealBatch(batch.subList(0, batch.size() / 2));
            sealBatch(batch.subList(batch.size() / 2, batch.size()));
        }
    }
}
