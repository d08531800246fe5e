package dev.tally.store.seal;

import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.IncrementEncoder;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Seals the live periods of one shard and month: it walks them once, and packs what it has gathered as it goes. */
final class MonthSealer {
    /** Keeps a step to a few milliseconds of Redis. */
    private static final int STEP_FIELDS = 1_000;
    /** Each step writes an entity's whole month, so one with a flood of names takes fewer and larger steps. */
    private static final int FLOOD_STEP_FIELDS = 5_000;
    /** Bounds the sealer's memory, at about 60,000 ordinary fields. */
    private static final long GATHERED_BYTES = 16 << 20;
    /** What a gathered field takes besides its text, roughly. */
    private static final int FIELD_BYTES = 230;
    /** A packed month takes a run for each addend, so a counter with more is smaller left live. */
    private static final int MAX_ADDENDS = 1_000;

    private record LiveField(String key, int slot, String field, String value, String entity, String series) {}

    private final Shards shards;
    private final Periods periods;
    private final int shard;
    private final YearMonth month;
    private final long maxPackedBytes;
    private final BooleanSupplier stopping;
    /** By entity, so that each packed month is rewritten once for all its days and events. */
    private final Map<String, List<LiveField>> gathered = new LinkedHashMap<>();
    /** A walk may give a field twice, and it must be packed once. One that has been sealed since fails its step. */
    private final Set<Map.Entry<String, String>> seen = new HashSet<>();

    private final Set<String> oversized = new HashSet<>();
    private long gatheredBytes;
    private long moved;

    MonthSealer(Shards shards, int shard, YearMonth month, long maxPackedBytes, BooleanSupplier stopping) {
        this.shards = shards;
        this.shard = shard;
        this.month = month;
        this.maxPackedBytes = maxPackedBytes;
        this.stopping = stopping;
        periods = shards.layout().periods();
    }

    /** Returns how many fields moved. */
    long seal(List<Integer> livePeriods) {
        List<HashScanner.Hash> hashes = livePeriods.stream()
                .map(period -> new HashScanner.Hash(shard, KeyNames.live(periods, period)))
                .toList();
        new HashScanner(shards).walk(hashes, (hash, page) -> {
            int slot = KeyNames.periodOf(periods, hash.name()) - periods.first(month.atDay(1));
            for (int i = 0; i < page.size(); i += 2) {
                gather(hash.name(), slot, Resp.text(page.get(i)), Resp.text(page.get(i + 1)));
            }
            if (gatheredBytes >= GATHERED_BYTES) {
                sealGathered();
            }
            return !stopping.getAsBoolean();
        });
        sealGathered();
        return moved;
    }

    /** Whether counts stayed live because their entity's packed month is too large to add to. */
    boolean metOversized() {
        return !oversized.isEmpty();
    }

    private void gather(String key, int slot, String field, String value) {
        int seriesEnd = field.indexOf(IncrementEncoder.BEFORE_ENTITY);
        String entity = field.substring(seriesEnd + 1);
        if (seriesEnd <= 0 || oversized.contains(entity) || !seen.add(Map.entry(key, field))) {
            return;
        }
        gatheredBytes += FIELD_BYTES + 2L * field.length();
        try {
            if (LiveValue.addends(value).length <= MAX_ADDENDS) {
                gathered.computeIfAbsent(entity, unused -> new ArrayList<>())
                        .add(new LiveField(key, slot, field, value, entity, field.substring(0, seriesEnd)));
            }
        } catch (NumberFormatException foreign) {
            // Not a count, so not ours to move. A read of that counter reports it.
        }
    }

    private void sealGathered() {
        List<LiveField> ordinary = new ArrayList<>();
        List<List<LiveField>> floods = new ArrayList<>();
        for (List<LiveField> ofEntity : gathered.values()) {
            if (ofEntity.size() > FLOOD_STEP_FIELDS) {
                floods.add(ofEntity);
            } else {
                ordinary.addAll(ofEntity);
            }
        }
        inSteps(ordinary, STEP_FIELDS);
        floods.forEach(flood -> inSteps(flood, FLOOD_STEP_FIELDS));
        gathered.clear();
        seen.clear();
        gatheredBytes = 0;
    }

    private void inSteps(List<LiveField> fields, int most) {
        for (int from = 0; from < fields.size() && !stopping.getAsBoolean(); from += most) {
            Map<String, List<LiveField>> byEntity = new LinkedHashMap<>();
            for (LiveField field : fields.subList(from, Math.min(fields.size(), from + most))) {
                byEntity.computeIfAbsent(field.entity(), unused -> new ArrayList<>())
                        .add(field);
            }
            byEntity.keySet().removeAll(oversized);
            if (!byEntity.isEmpty()) {
                step(List.copyOf(byEntity.values()));
            }
        }
    }

    /** Takes each entity's fields. */
    private void step(List<List<LiveField>> step) {
        List<byte[]> entities =
                step.stream().map(fields -> Resp.utf8(fields.get(0).entity())).toList();
        SealedValues held = SealedValues.parse(
                shards.run(SealedValues.fetch(shards, shard, KeyNames.sealed(month), entities, maxPackedBytes)));
        if (!held.isLarge()) {
            moved += write(step, entities, held)
                    ? step.stream().mapToInt(List::size).sum()
                    : 0;
        } else if (step.size() == 1) {
            oversized.add(step.get(0).get(0).entity());
        } else {
            step(step.subList(0, step.size() / 2));
            step(step.subList(step.size() / 2, step.size()));
        }
    }

    private boolean write(List<List<LiveField>> step, List<byte[]> entities, SealedValues held) {
        String sealed = KeyNames.sealed(month);
        SeriesNames names = new SeriesNames(held.names());
        List<byte[]> before = new ArrayList<>();
        List<byte[]> after = new ArrayList<>();
        Map<String, List<LiveField>> byKey = new HashMap<>();
        for (List<LiveField> fields : step) {
            PackedMonth counts = new PackedMonth();
            for (LiveField field : fields) {
                for (long addend : LiveValue.addends(field.value())) {
                    counts.add(field.series(), field.slot(), addend);
                }
                byKey.computeIfAbsent(field.key(), unused -> new ArrayList<>()).add(field);
            }
            byte[] packed = held.packed(before.size());
            before.add(packed);
            after.add(counts.packWith(packed, names));
        }

        List<byte[]> arguments =
                Resp.arguments(shards.layoutText(), sealed, held.names(), names.text(), entities.size());
        arguments.addAll(entities);
        arguments.addAll(before);
        arguments.addAll(after);
        List<String> written = new ArrayList<>(List.of(sealed));
        byKey.forEach((key, fields) -> {
            written.add(key);
            written.add(KeyNames.rareOf(key));
            arguments.addAll(Resp.arguments(key, fields.size()));
            fields.forEach(field -> arguments.add(Resp.utf8(field.field())));
            fields.forEach(field -> arguments.add(Resp.utf8(field.value())));
        });
        return Resp.number(shards.run(shards.call(shard, SealMonthScript.SCRIPT, written, () -> arguments))) == 1;
    }
}
