package dev.tally.store.write;

import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.PackedSlot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * Turns a shard's sums, which a batch gives by period and series, into what each packed hash gains for each entity. They
 * stay in flat arrays: an object for each entity and hash made cache misses most of a backfill's cost.
 */
final class SumsByEntity {
    /** One packed hash, and the entities that it has sums for. */
    final class Hash {
        final String name;
        final List<byte[]> entities = new ArrayList<>();

        /** For each entity, its first and its last place among the sorted sums. */
        private int[] spans = new int[16];

        private Hash(String name) {
            this.name = name;
        }

        private void include(int entityStart, byte[] entity, int place) {
            int end = 2 * entities.size();
            if (end > 0 && spans[end - 2] >= entityStart) {
                spans[end - 1] = place;
                return;
            }
            if (end == spans.length) {
                spans = Arrays.copyOf(spans, 2 * end);
            }
            entities.add(entity);
            spans[end] = place;
            spans[end + 1] = place;
        }

        /** By the entity's index in {@link #entities}. */
        PackedMonth counts(int entity) {
            PackedMonth counts = new PackedMonth();
            for (int place = spans[2 * entity]; place <= spans[2 * entity + 1]; place++) {
                Group group = groups.get(groupOf[place]);
                for (Slot slot : group.slots()) {
                    if (slot.hash() == this) {
                        counts.add(group.series(), slot.index(), sums[place]);
                    }
                }
            }
            return counts;
        }
    }

    private record Slot(Hash hash, int index) {}

    private record Group(String series, List<Slot> slots) {}

    private final Map<String, Hash> hashes = new TreeMap<>();
    private final List<Group> groups = new ArrayList<>();
    private final List<byte[]> ids = new ArrayList<>();
    private int[] entityOf;
    private int[] groupOf;
    private long[] sums;
    private int size;
    private int totals;

    SumsByEntity(Periods periods, Batch batch, int shard, IntPredicate chosen) {
        int expected = 256 + batch.size(shard) + batch.size(shard) / 4;
        entityOf = new int[expected];
        groupOf = new int[expected];
        sums = new long[expected];
        try {
            batch.visit(shard, chosen, new Gatherer(periods));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        int[] ends = sortByEntity();
        for (int entity = 0, start = 0; entity < ids.size(); start = ends[entity++]) {
            for (int place = start; place < ends[entity]; place++) {
                for (Slot slot : groups.get(groupOf[place]).slots()) {
                    slot.hash().include(start, ids.get(entity), place);
                }
            }
        }
    }

    /** A counting sort, which keeps each entity's sums in the order of their periods. Returns where each entity ends. */
    private int[] sortByEntity() {
        int[] next = new int[ids.size() + 1];
        for (int i = 0; i < size; i++) {
            next[entityOf[i] + 1]++;
        }
        for (int entity = 1; entity < next.length; entity++) {
            next[entity] += next[entity - 1];
        }
        int[] sortedGroups = new int[size];
        long[] sortedSums = new long[size];
        for (int i = 0; i < size; i++) {
            int place = next[entityOf[i]]++;
            sortedGroups[place] = groupOf[i];
            sortedSums[place] = sums[i];
        }
        groupOf = sortedGroups;
        sums = sortedSums;
        return next;
    }

    /** By name. */
    Collection<Hash> hashes() {
        return hashes.values();
    }

    /** How many of the batch's sums it holds. */
    int size() {
        return size - totals;
    }

    private final class Gatherer implements Batch.Visitor {
        private final Periods periods;
        private final Map<String, Integer> indexes = new HashMap<>(sums.length / 2);
        private final Map<String, String> seriesNames = new HashMap<>();
        private List<Slot> slots = List.of();
        private int period;
        private long total;

        Gatherer(Periods periods) {
            this.periods = periods;
        }

        @Override
        public void beginGroup(int groupPeriod, byte[] series) {
            if (slots.isEmpty() || groupPeriod != period) {
                period = groupPeriod;
                slots = new ArrayList<>(2);
                for (PackedSlot slot : PackedSlot.of(periods, period)) {
                    slots.add(new Slot(hashes.computeIfAbsent(slot.hash(), Hash::new), slot.slot()));
                }
            }
            // One string for each name, so that its hash is worked out once.
            groups.add(new Group(seriesNames.computeIfAbsent(Resp.text(series), name -> name), slots));
        }

        @Override
        public void add(byte[] entity, int start, int length, long sum) {
            append(new String(entity, start, length, StandardCharsets.UTF_8), sum);
            try {
                total = Math.addExact(total, sum);
            } catch (ArithmeticException overflow) {
                endGroup();
                total = sum;
            }
        }

        @Override
        public void endGroup() {
            append(HashFields.TOTAL, total);
            totals++;
            total = 0;
        }

        private void append(String entity, long sum) {
            Integer index = indexes.get(entity);
            if (index == null) {
                index = ids.size();
                indexes.put(entity, index);
                ids.add(Resp.utf8(entity));
            }
            if (size == sums.length) {
                entityOf = Arrays.copyOf(entityOf, 2 * size);
                groupOf = Arrays.copyOf(groupOf, 2 * size);
                sums = Arrays.copyOf(sums, 2 * size);
            }
            entityOf[size] = index;
            groupOf[size] = groups.size() - 1;
            sums[size++] = sum;
        }
    }
}
