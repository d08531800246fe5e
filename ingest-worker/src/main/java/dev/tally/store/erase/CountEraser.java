package dev.tally.store.erase;

import dev.tally.event.ErasureFilter;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LiveValue;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.PackedSlot;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds the erased counts in the fields of one hash: live or packed, of entities' own counts or of their breakdowns. */
final class CountEraser {
    private static final byte[] NOTHING = {};

    private final ErasureFilter erasures;
    private final Periods periods;
    private final String hash;

    CountEraser(ErasureFilter erasures, Periods periods, String hash) {
        this.erasures = erasures;
        this.periods = periods;
        this.hash = hash;
    }

    boolean coversLive(byte[] field) {
        CounterField counter = CounterField.parse(field);
        return counter != null && mayCover(counter.owner(), counter.value()) && covers(counter, 0);
    }

    void eraseLive(byte[] field, byte[] value, ErasureStep step) {
        if (!coversLive(field)) {
            return;
        }
        step.replace(hash, field, value, NOTHING);
        CounterField counter = Objects.requireNonNull(CounterField.parse(field));
        try {
            for (long addend : LiveValue.addends(Resp.text(value))) {
                for (PackedSlot place : PackedSlot.of(periods, KeyNames.firstPeriodOf(periods, hash))) {
                    subtractFromSum(counter, 0, place, addend, step);
                }
            }
        } catch (NumberFormatException foreign) {
            // Not a count, so no sum holds it.
        }
    }

    boolean mayCoverPacked(byte[] field) {
        return !HashFields.isSeriesNames(field) && mayCover(Owner.parse(field, 0), "");
    }

    boolean mayCoverPage(byte[] field, byte[] page) {
        AtomicBoolean suspect = new AtomicBoolean();
        if (isPage(field, page)) {
            Owner owner = Owner.parse(field, 0);
            PackedPages.readEntries(page, (key, packed) -> {
                if (mayCover(owner, PackedPages.valueIn(key))) {
                    suspect.set(true);
                }
            });
        }
        return suspect.get();
    }

    private static boolean isPage(byte[] field, byte[] value) {
        return !HashFields.isSeriesNames(field) && PackedPages.parse(value).pages() == 0;
    }

    /** The step must have read the value. */
    void erasePacked(byte[] field, byte[] value, ErasureStep step) {
        step.replace(hash, field, value, withoutErased(Owner.parse(field, 0), "", value, step));
    }

    /** The step must have read the page. */
    void erasePage(byte[] field, byte[] page, ErasureStep step) {
        if (!isPage(field, page)) {
            return;
        }
        Owner owner = Owner.parse(field, 0);
        Map<String, byte[]> entries = new LinkedHashMap<>();
        PackedPages.readEntries(
                page, (key, packed) -> entries.put(key, withoutErased(owner, PackedPages.valueIn(key), packed, step)));
        entries.values().removeIf(packed -> packed.length == 0);
        byte[] after = PackedPages.page(entries);
        if (step.replace(hash, field, page, after) && !Arrays.equals(field, owner.field())) {
            step.resizePages(hash, owner, after.length - page.length);
        }
    }

    private byte[] withoutErased(Owner owner, String value, byte[] packed, ErasureStep step) {
        if (!mayCover(owner, value)) {
            return packed;
        }
        SeriesNames names = step.namesOf(hash);
        String ownCounts = KeyNames.baseName(hash);
        PackedMonth kept = new PackedMonth();
        AtomicBoolean changed = new AtomicBoolean();
        PackedMonth.unpack(packed, names, (series, slot, count) -> {
            CounterField counter = new CounterField(series, owner, value);
            if (covers(counter, slot)) {
                changed.set(true);
                subtractFromSum(counter, slot, new PackedSlot(ownCounts, slot), count, step);
            } else {
                kept.add(series, slot, count);
            }
        });
        return changed.get() ? kept.packWith(NOTHING, names) : packed;
    }

    /** An entity's count is part of the shard's total, and a value's is part of its breakdown's sum, unless that goes too. */
    private void subtractFromSum(CounterField counter, int slot, PackedSlot place, long count, ErasureStep step) {
        if (!KeyNames.isOfBreakdowns(hash)) {
            step.subtract(new Owner(HashFields.TOTAL, ""), place, counter.series(), count);
        } else if (!coversEntity(counter, slot)) {
            step.subtract(
                    counter.owner(),
                    new PackedSlot(KeyNames.ofBreakdowns(place.hash()), place.slot()),
                    counter.series(),
                    count);
        }
    }

    private boolean mayCover(Owner owner, String value) {
        return erasures.mayCover(owner.entity()) || (!value.isEmpty() && erasures.mayCover(value));
    }

    private boolean covers(CounterField counter, int slot) {
        return coversEntity(counter, slot)
                || erasures.covers(counter.value(), counter.owner().breakdown(), dayOf(slot));
    }

    private boolean coversEntity(CounterField counter, int slot) {
        return erasures.covers(
                counter.owner().entity(), Series.parse(counter.series()).kind(), dayOf(slot));
    }

    private LocalDate dayOf(int slot) {
        return periods.date(KeyNames.firstPeriodOf(periods, hash) + slot);
    }
}
