package dev.tally.store.write;

import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.PackedSlot;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** A shard's sums for old periods, by packed hash and entity, to be added to what is sealed. */
final class BackfillSums {
    // Months that are larger than this go by the live tier, which bounds the heap and the step.
    private static final long BYTES_AN_ENTITY = 256;
    private static final long SPARE_BYTES = 64 * 1024;

    private final Shards shards;
    private final int shard;
    private final IntPredicate chosen;
    private final Map<String, Map<String, PackedMonth>> months = new TreeMap<>();
    private long sums;

    BackfillSums(Shards shards, int shard, Batch batch, IntPredicate chosen) {
        this.shards = shards;
        this.shard = shard;
        this.chosen = chosen;
        try {
            batch.visit(shard, chosen, new Gatherer(shards.layout().periods()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<ScriptCall> fetches() {
        List<ScriptCall> calls = new ArrayList<>();
        months.forEach((month, entities) -> calls.add(SealedValues.fetch(
                shards,
                shard,
                month,
                entities.keySet().stream().map(Resp::utf8).toList(),
                SPARE_BYTES + BYTES_AN_ENTITY * entities.size())));
        return calls;
    }

    /** Takes the replies to its {@link #fetches}, and uses up the sums. */
    ShardFlush.Packed pack(Iterator<Object> replies) {
        List<SealedValues> held = months.keySet().stream()
                .map(month -> SealedValues.parse(replies.next()))
                .toList();
        if (!held.stream().allMatch(SealedValues::isWhole)) {
            return ShardFlush.Packed.NOTHING;
        }
        Iterator<SealedValues> each = held.iterator();
        List<byte[]> arguments = new ArrayList<>();
        try {
            months.forEach((month, entities) -> pack(month, entities, each.next(), arguments));
        } catch (TallyException damagedValue) {
            // Counting need not stop for it. The sealer and the readers report it.
            return ShardFlush.Packed.NOTHING;
        }
        return new ShardFlush.Packed(chosen, List.copyOf(months.keySet()), arguments, sums);
    }

    /** Adds a month as {@code backfill.lua} takes it. */
    private static void pack(
            String month, Map<String, PackedMonth> entities, SealedValues held, List<byte[]> arguments) {
        SeriesNames names = new SeriesNames(held.names());
        List<byte[]> written = new ArrayList<>();
        List<byte[]> emptied = new ArrayList<>();
        int index = 0;
        for (String entity : List.copyOf(entities.keySet())) {
            // Unpacked, a busy month is many times as large, so only one is held at a time.
            PackedMonth counts = Objects.requireNonNull(entities.remove(entity));
            byte[] packed = counts.packWith(held.packed(index++), names);
            if (packed.length == 0) {
                emptied.add(Resp.utf8(entity));
            } else {
                written.add(Resp.utf8(entity));
                written.add(packed);
            }
        }
        arguments.addAll(Resp.arguments(month, held.stamp(), names.text(), written.size(), emptied.size()));
        arguments.addAll(written);
        arguments.addAll(emptied);
    }

    /** Where the sums of the present group go in one packed hash. */
    private record Destination(Map<String, PackedMonth> entities, int slot) {
        void add(String entity, String series, long sum) {
            entities.computeIfAbsent(entity, unused -> new PackedMonth()).add(series, slot, sum);
        }
    }

    private final class Gatherer implements Batch.Visitor {
        private final Periods periods;
        private final List<Destination> destinations = new ArrayList<>();
        private int period;
        private String series = "";
        private long total;

        Gatherer(Periods periods) {
            this.periods = periods;
        }

        @Override
        public void beginGroup(int groupPeriod, byte[] name) {
            if (destinations.isEmpty() || groupPeriod != period) {
                period = groupPeriod;
                destinations.clear();
                for (PackedSlot slot : PackedSlot.of(periods, period)) {
                    destinations.add(new Destination(
                            months.computeIfAbsent(slot.hash(), unused -> new HashMap<>()), slot.slot()));
                }
            }
            series = Resp.text(name);
        }

        @Override
        public void add(byte[] entity, int start, int length, long sum) {
            addTo(new String(entity, start, length, StandardCharsets.UTF_8), sum);
            sums++;
            try {
                total = Math.addExact(total, sum);
            } catch (ArithmeticException overflow) {
                endGroup();
                total = sum;
            }
        }

        private void addTo(String entity, long sum) {
            for (Destination destination : destinations) {
                destination.add(entity, series, sum);
            }
        }

        @Override
        public void endGroup() {
            addTo(HashFields.TOTAL, total);
            total = 0;
        }
    }
}
