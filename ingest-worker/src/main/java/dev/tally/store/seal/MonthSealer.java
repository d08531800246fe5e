package dev.tally.store.seal;

import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.PackedSlot;
import dev.tally.store.leaders.MonthLeadersUpdate;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Seals the live periods of one shard and month: it scans them once, and packs what it has buffered as it goes. */
final class MonthSealer {
    /** Keeps a batch to a few milliseconds of Redis. */
    private static final int BATCH_FIELDS = 1_000;
    /** Each batch writes an entity's whole month, so one with very many series takes fewer and larger batches. */
    private static final int LARGE_BATCH_FIELDS = 5_000;
    /** Bounds the sealer's memory, at about 60,000 ordinary fields. */
    private static final long MAX_BUFFERED_BYTES = 16 << 20;
    /** What a buffered field takes besides its text, roughly. */
    private static final int FIELD_BYTES = 230;
    /** A packed month takes a run for each addend, so a counter with more is smaller left live. */
    private static final int MAX_ADDENDS = 1_000;

    private record LiveField(
            String key, List<PackedSlot> slots, String field, String value, String entity, String series) {}

    private final Shards shards;
    private final Periods periods;
    private final int shard;

    private final long maxPackedBytes;
    private final BooleanSupplier stopping;
    /** By entity, so that each packed month is rewritten once for all its days and events. */
    private final Map<String, List<LiveField>> buffered = new LinkedHashMap<>();
    /** HSCAN may give a field twice, and it must be packed once. One that has been sealed since fails its batch. */
    private final Set<Map.Entry<String, String>> seen = new HashSet<>();

    private final Set<String> oversized = new HashSet<>();
    private final List<Integer> livePeriods;
    private final MonthLeadersUpdate leaders;
    private long bufferedBytes;
    private long moved;

    MonthSealer(Shards shards, int shard, List<Integer> livePeriods, long maxPackedBytes, BooleanSupplier stopping) {
        this.shards = shards;
        this.shard = shard;

        this.maxPackedBytes = maxPackedBytes;
        this.stopping = stopping;
        this.livePeriods = livePeriods;
        periods = shards.layout().periods();
        leaders = new MonthLeadersUpdate(shards, shard, livePeriods);
    }

    /** Returns how many fields moved. */
    long seal() {
        List<HashScanner.Hash> hashes = livePeriods.stream()
                .map(period -> new HashScanner.Hash(shard, KeyNames.live(periods, period)))
                .toList();
        new HashScanner(shards).walk(hashes, (hash, page) -> {
            List<PackedSlot> slots = PackedSlot.of(periods, KeyNames.periodOf(periods, hash.name()));
            for (int i = 0; i < page.size(); i += 2) {
                buffer(hash.name(), slots, Resp.text(page.get(i)), Resp.text(page.get(i + 1)));
            }
            if (bufferedBytes >= MAX_BUFFERED_BYTES) {
                sealBuffered();
            }
            return !stopping.getAsBoolean();
        });
        sealBuffered();
        leaders.save();
        return moved;
    }

    /** Whether counts stayed live because their entity's packed month is too large to add to. */
    boolean skippedOversized() {
        return !oversized.isEmpty();
    }

    private void buffer(String key, List<PackedSlot> slots, String field, String value) {
        int seriesEnd = field.indexOf(HashFields.BEFORE_ENTITY);
        String entity = field.substring(seriesEnd + 1);
        if (seriesEnd <= 0 || oversized.contains(entity) || !seen.add(Map.entry(key, field))) {
            return;
        }
        bufferedBytes += FIELD_BYTES + 2L * field.length();
        try {
            if (LiveValue.addends(value).length <= MAX_ADDENDS) {
                buffered.computeIfAbsent(entity, unused -> new ArrayList<>())
                        .add(new LiveField(key, slots, field, value, entity, field.substring(0, seriesEnd)));
            }
        } catch (NumberFormatException foreign) {
            // Not a count, so not ours to move. A read of that counter reports it.
        }
    }

    private void sealBuffered() {
        List<LiveField> ordinary = new ArrayList<>();
        List<List<LiveField>> large = new ArrayList<>();
        for (List<LiveField> ofEntity : buffered.values()) {
            if (ofEntity.size() > LARGE_BATCH_FIELDS) {
                large.add(ofEntity);
            } else {
                ordinary.addAll(ofEntity);
            }
        }
        sealInBatches(ordinary, BATCH_FIELDS);
        large.forEach(fields -> sealInBatches(fields, LARGE_BATCH_FIELDS));
        buffered.clear();
        seen.clear();
        bufferedBytes = 0;
    }

    private void sealInBatches(List<LiveField> fields, int batchSize) {
        for (int from = 0; from < fields.size() && !stopping.getAsBoolean(); from += batchSize) {
            Map<String, List<LiveField>> byEntity = new LinkedHashMap<>();
            for (LiveField field : fields.subList(from, Math.min(fields.size(), from + batchSize))) {
                byEntity.computeIfAbsent(field.entity(), unused -> new ArrayList<>())
                        .add(field);
            }
            byEntity.keySet().removeAll(oversized);
            if (!byEntity.isEmpty()) {
                sealBatch(List.copyOf(byEntity.values()));
            }
        }
    }

    /** Takes each entity's fields. */
    private void sealBatch(List<List<LiveField>> batch) {
        SealMonthScript script = new SealMonthScript();
        Map<String, Map<String, PackedMonth>> byHash = new LinkedHashMap<>();
        for (List<LiveField> ofEntity : batch) {
            for (LiveField field : ofEntity) {
                script.deleteLive(field.key(), field.field(), field.value());
                for (PackedSlot slot : field.slots()) {
                    PackedMonth counts = byHash.computeIfAbsent(slot.hash(), unused -> new LinkedHashMap<>())
                            .computeIfAbsent(field.entity(), unused -> new PackedMonth());
                    for (long addend : LiveValue.addends(field.value())) {
                        counts.add(field.series(), slot.slot(), addend);
                    }
                }
            }
        }
        List<SealedValues> stored = fetch(byHash);
        if (stored.stream().noneMatch(SealedValues::isLarge)) {
            Iterator<SealedValues> each = stored.iterator();
            byHash.forEach((hash, counts) -> script.addPacked(hash, counts, each.next()));
            if (script.run(shards, shard)) {
                moved += batch.stream().mapToInt(List::size).sum();
                script.report(leaders);
            }
        } else if (batch.size() == 1) {
            oversized.add(batch.get(0).get(0).entity());
        } else {
            sealBatch(batch.subList(0, batch.size() / 2));
            sealBatch(batch.subList(batch.size() / 2, batch.size()));
        }
    }

    private List<SealedValues> fetch(Map<String, Map<String, PackedMonth>> byHash) {
        List<ScriptCall> calls = new ArrayList<>();
        byHash.forEach((hash, counts) -> calls.add(SealedValues.fetch(
                shards, shard, hash, counts.keySet().stream().map(Resp::utf8).toList(), maxPackedBytes)));
        return shards.run(calls).stream().map(SealedValues::parse).toList();
    }
}
