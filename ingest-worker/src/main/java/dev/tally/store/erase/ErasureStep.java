package dev.tally.store.erase;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.PackedSlot;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One atomic change to a shard: erased counts leave their fields and the totals together, or nothing changes. */
final class ErasureStep {
    private static final Script SCRIPT = LuaSource.load("erase/erase-fields.lua");

    /** A packed hash's names as they were read, and with those that this step adds. */
    private record Names(String before, SeriesNames after) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Change(byte[] field, byte[] before, byte[] after) {}

    private final Shards shards;
    private final int shard;

    private final Map<String, List<Change>> changes = new LinkedHashMap<>();

    private final Map<String, Names> names = new HashMap<>();
    private final Map<String, Map<Owner, PackedMonth>> subtracted = new LinkedHashMap<>();
    private final Map<String, Map<Owner, Long>> pageGrowth = new LinkedHashMap<>();

    ErasureStep(Shards shards, int shard) {
        this.shards = shards;
        this.shard = shard;
    }

    /** An empty value stands for no field. Returns whether the two differ. */
    boolean replace(String hash, byte[] field, byte[] before, byte[] after) {
        boolean differs = !Arrays.equals(before, after);
        if (differs) {
            expect(hash, field, before, after);
        }
        return differs;
    }

    private void expect(String hash, byte[] field, byte[] before, byte[] after) {
        changes.computeIfAbsent(hash, unused -> new ArrayList<>()).add(new Change(field, before, after));
    }

    /** Always from a sum's packed part, as flushes keep changing its live one. Readers add the two. */
    void subtract(Owner sum, PackedSlot place, String series, long count) {
        PackedMonth counts = subtracted
                .computeIfAbsent(place.hash(), unused -> new LinkedHashMap<>())
                .computeIfAbsent(sum, unused -> new PackedMonth());
        // In halves, as the lowest long has no negative.
        counts.add(series, place.slot(), -(count / 2));
        counts.add(series, place.slot(), count / 2 - count);
    }

    void resizePages(String hash, Owner owner, long bytes) {
        pageGrowth.computeIfAbsent(hash, unused -> new LinkedHashMap<>()).merge(owner, bytes, Long::sum);
    }

    /**
     * Reads packed values together with their hash's names, as those of another instant may not decode them. Null if the
     * hash is lost, or its names have changed since this step last read it.
     */
    @Nullable
    SealedValues read(String hash, List<byte[]> fields) {
        SealedValues stored =
                SealedValues.parse(shards.run(SealedValues.fetch(shards, shard, hash, fields, Long.MAX_VALUE)));
        Names known = names.computeIfAbsent(hash, unused -> new Names(stored.names(), new SeriesNames(stored.names())));
        return stored.isWhole() && known.before().equals(stored.names()) ? stored : null;
    }

    /** For the values that {@link #read} gave. */
    SeriesNames namesOf(String hash) {
        return Objects.requireNonNull(names.get(hash)).after();
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** Changes nothing if anything that the step read has changed. */
    void apply(String version) {
        if (!update(subtracted, (hash, before, counts) -> counts.packWith(before, namesOf(hash)))
                || !update(pageGrowth, (hash, head, growth) -> resized(head, growth))) {
            return;
        }
        names.forEach((hash, each) -> expect(
                hash,
                HashFields.seriesNames(),
                Resp.utf8(each.before()),
                Resp.utf8(each.after().text())));

        List<byte[]> arguments = Resp.arguments(shards.layoutText(), version, UUID.randomUUID());
        changes.forEach((hash, fields) -> {
            arguments.addAll(Resp.arguments(hash, fields.size()));
            fields.forEach(change -> arguments.add(change.field()));
            fields.forEach(change -> arguments.add(change.before()));
            fields.forEach(change -> arguments.add(change.after()));
        });
        shards.run(shards.call(shard, SCRIPT, List.copyOf(changes.keySet()), () -> arguments));
    }

    private static byte[] resized(byte[] head, long growth) {
        PackedPages pages = PackedPages.parse(head);
        return pages.bytes() + growth <= 0
                ? new byte[0]
                : new PackedPages(pages.pages(), pages.bytes() + growth).newHead();
    }

    private interface Update<T> {
        byte[] newValue(String hash, byte[] before, T change);
    }

    private <T> boolean update(Map<String, Map<Owner, T>> byHash, Update<T> update) {
        for (Map.Entry<String, Map<Owner, T>> ofHash : byHash.entrySet()) {
            String hash = ofHash.getKey();
            SealedValues stored = read(
                    hash, ofHash.getValue().keySet().stream().map(Owner::field).toList());
            if (stored == null) {
                return false;
            }
            int index = 0;
            for (Map.Entry<Owner, T> each : ofHash.getValue().entrySet()) {
                byte[] before = stored.packed(index++);
                expect(hash, each.getKey().field(), before, update.newValue(hash, before, each.getValue()));
            }
        }
        return true;
    }
}
