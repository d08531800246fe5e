package dev.tally.store.generation;

import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.PackedSlot;
import dev.tally.store.format.SeriesNames;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A packed month or hour, in memory.
 *
 * @param packed by entity, with the totals among them
 */
record MonthCopy(SeriesNames names, Map<String, byte[]> packed) {
    static final MonthDump.Kinds KINDS =
            new MonthDump.Kinds("live by-live", "sealed sealed-pages minutes minutes-pages by-sealed by-sealed-pages");

    private static final byte[] NOTHING = {};

    /** The dump's counts before {@code end}, by the name of the hash in which sealing would leave them. */
    static Map<String, MonthCopy> of(MonthDump dump, Periods periods, LocalDate end) {
        Map<String, MonthCopy> hashes = new HashMap<>();
        dump.keys().forEach((name, items) -> {
            if (KeyNames.isPacked(name) && name.equals(KeyNames.baseName(name))) {
                hashes.put(name, parse(items));
            }
        });
        dump.keys().forEach((name, items) -> {
            if (KeyNames.isLive(name)) {
                for (PackedSlot place : PackedSlot.of(periods, KeyNames.periodOf(periods, name))) {
                    hashes.computeIfAbsent(place.hash(), unused -> parse(List.of()))
                            .addLive(place.slot(), items);
                }
            } else if (KeyNames.isPages(name) && !KeyNames.isOfBreakdowns(name)) {
                hashes.computeIfAbsent(KeyNames.baseName(name), unused -> parse(List.of()))
                        .addPages(name, items);
            }
        });
        hashes.forEach((name, counts) -> {
            if (KeyNames.isSealed(name) && !end.isAfter(KeyNames.monthOf(name).atEndOfMonth())) {
                counts.keepSlotsBelow(periods.slotInMonth(periods.first(end)));
            }
        });
        return hashes;
    }

    private static MonthCopy parse(List<byte[]> items) {
        String names = "";
        Map<String, byte[]> packed = new HashMap<>();
        for (int i = 0; i < items.size(); i += 2) {
            if (HashFields.isSeriesNames(items.get(i))) {
                names = Resp.text(items.get(i + 1));
            } else {
                packed.put(Resp.text(items.get(i)), items.get(i + 1));
            }
        }
        return new MonthCopy(new SeriesNames(names), packed);
    }

    private void keepSlotsBelow(int end) {
        packed.replaceAll((entity, all) -> {
            PackedMonth kept = new PackedMonth();
            PackedMonth.unpack(all, names, (series, slot, count) -> {
                if (slot < end) {
                    kept.add(series, slot, count);
                }
            });
            return kept.packWith(NOTHING, names);
        });
    }

    private void addLive(int slot, List<byte[]> items) {
        Map<String, PackedMonth> byEntity = new HashMap<>();
        for (int i = 0; i < items.size(); i += 2) {
            String field = Resp.text(items.get(i));
            int seriesEnd = field.indexOf(HashFields.BEFORE_ENTITY);
            if (seriesEnd > 0 && !HashFields.isReserved(items.get(i))) {
                PackedMonth counts =
                        byEntity.computeIfAbsent(field.substring(seriesEnd + 1), unused -> new PackedMonth());
                for (long addend : LiveValue.addends(Resp.text(items.get(i + 1)))) {
                    counts.add(field.substring(0, seriesEnd), slot, addend);
                }
            }
        }
        addAll(byEntity);
    }

    private void addPages(String name, List<byte[]> items) {
        Map<String, PackedMonth> byEntity = new HashMap<>();
        BreakdownCounts.forEachEntry(
                name,
                items,
                (owner, value, counts, itsNames) -> PackedMonth.unpack(
                        counts, itsNames, byEntity.computeIfAbsent(owner.entity(), unused -> new PackedMonth())::add));
        addAll(byEntity);
    }

    private void addAll(Map<String, PackedMonth> byEntity) {
        byEntity.forEach((entity, counts) ->
                packed.put(entity, counts.packWith(Objects.requireNonNullElse(packed.get(entity), NOTHING), names)));
    }
}
