package dev.tally.store.write;

import dev.tally.batch.Batch;
import dev.tally.fault.TallyException;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;

/** A shard's sums for old periods, by packed hash and entity, to be added to what is sealed. */
final class BackfillSums {
    // Months that are larger than this go by the live tier, which bounds the heap and the step.
    private static final long BYTES_AN_ENTITY = 256;
    private static final long SPARE_BYTES = 64 * 1024;

    private final Shards shards;
    private final int shard;
    private final IntPredicate chosen;
    private final SumsByEntity sums;

    BackfillSums(Shards shards, int shard, Batch batch, IntPredicate chosen) {
        this.shards = shards;
        this.shard = shard;
        this.chosen = chosen;
        sums = new SumsByEntity(shards.layout().periods(), batch, shard, chosen);
    }

    List<ScriptCall> fetches() {
        return sums.hashes().stream()
                .map(hash -> SealedValues.fetch(
                        shards, shard, hash.name, hash.entities, SPARE_BYTES + BYTES_AN_ENTITY * hash.entities.size()))
                .toList();
    }

    /** Takes the replies to its {@link #fetches}. */
    ShardFlush.Packed pack(Iterator<Object> replies) {
        List<SealedValues> held = sums.hashes().stream()
                .map(hash -> SealedValues.parse(replies.next()))
                .toList();
        if (!held.stream().allMatch(SealedValues::isWhole)) {
            return ShardFlush.Packed.NOTHING;
        }
        Iterator<SealedValues> each = held.iterator();
        List<byte[]> arguments = new ArrayList<>();
        try {
            for (SumsByEntity.Hash hash : sums.hashes()) {
                if (!pack(hash, each.next(), arguments)) {
                    return ShardFlush.Packed.NOTHING;
                }
            }
        } catch (TallyException damagedValue) {
            // Counting need not stop for it. The sealer and the readers report it.
            return ShardFlush.Packed.NOTHING;
        }
        return new ShardFlush.Packed(
                chosen, sums.hashes().stream().map(hash -> hash.name).toList(), arguments, sums.size());
    }

    /** Adds a packed hash as {@code backfill.lua} takes it. False for a flood of series, which only the sealer spreads over pages. */
    private static boolean pack(SumsByEntity.Hash hash, SealedValues held, List<byte[]> arguments) {
        SeriesNames names = new SeriesNames(held.names());
        List<byte[]> written = new ArrayList<>();
        List<byte[]> emptied = new ArrayList<>();
        for (int i = 0; i < hash.entities.size(); i++) {
            byte[] packed = hash.counts(i).packWith(held.packed(i), names);
            if (packed.length > PackedMonth.FLOOD_BYTES && names.isFull()) {
                return false;
            } else if (packed.length == 0) {
                emptied.add(hash.entities.get(i));
            } else {
                written.add(hash.entities.get(i));
                written.add(packed);
            }
        }
        arguments.addAll(Resp.arguments(hash.name, held.stamp(), names.text(), written.size(), emptied.size()));
        arguments.addAll(written);
        arguments.addAll(emptied);
        return true;
    }
}
