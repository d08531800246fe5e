package dev.tally.store.generation;

import dev.tally.event.Sharding;
import dev.tally.fault.SettingException;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.Layout;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes one month of every old shard into the new shards. Packed counts pass as they are wherever they can. */
final class MonthWriter {
    private static final int ENTITIES_PER_CALL = 2_000;
    private static final int BYTES_PER_CALL = 1 << 20;
    private static final byte[] NOTHING = {};

    private final UnfinishedShards target;
    private final String name;
    private final Sharding sharding;

    /** Whether all entities of an old shard go to one new shard, and so can its totals. */
    private final boolean movesWholeShards;

    private final Map<Integer, Hash> hashes = new HashMap<>();

    /** One new shard's hash. */
    private final class Hash {
        final int shard;
        final PackedMonth totals = new PackedMonth();
        final List<byte[]> pending = new ArrayList<>();
        SeriesNames names = new SeriesNames("");
        long pendingBytes;

        Hash(int shard) {
            this.shard = shard;
        }

        /** Whether counts that were packed with these names can be read with this hash's, which it may extend. */
        boolean adopts(SeriesNames other) {
            if (other.startsWith(names)) {
                names = new SeriesNames(other.text());
            }
            return names.startsWith(other);
        }

        void put(String entity, byte[] packed) {
            if (packed.length > 0) {
                pending.add(Resp.utf8(entity));
                pending.add(packed);
                pendingBytes += packed.length;
            }
            if (pending.size() >= 2 * ENTITIES_PER_CALL || pendingBytes >= BYTES_PER_CALL) {
                flush();
            }
        }

        void flush() {
            if (!pending.isEmpty()) {
                pending.addAll(List.of(HashFields.seriesNames(), Resp.utf8(names.text())));
                target.writePacked(shard, name, pending);
                pending.clear();
                pendingBytes = 0;
            }
        }
    }

    MonthWriter(Layout from, UnfinishedShards target, String name) {
        this.target = target;
        this.name = name;
        Layout to = target.shards().layout();
        sharding = to.sharding();
        movesWholeShards = from.ranges().equals(to.ranges())
                && (from.ranges().isEmpty() ? from.shards() % to.shards() == 0 : from.shards() == to.shards());
    }

    void add(int oldShard, MonthCopy month) {
        Map<Hash, Boolean> readable = new HashMap<>();
        month.packed().forEach((entity, packed) -> {
            if (entity.equals(HashFields.TOTAL)) {
                if (movesWholeShards) {
                    PackedMonth.unpack(
                            packed,
                            month.names(),
                            hash(oldShard % target.shards().layout().shards()).totals::add);
                }
                return;
            }
            Hash hash = hash(shardOf(sharding, entity));
            if (!movesWholeShards) {
                PackedMonth.unpack(packed, month.names(), hash.totals::add);
            }
            if (readable.computeIfAbsent(hash, unused -> hash.adopts(month.names()))) {
                hash.put(entity, packed);
            } else {
                PackedMonth counts = new PackedMonth();
                PackedMonth.unpack(packed, month.names(), counts::add);
                hash.put(entity, counts.packWith(NOTHING, hash.names));
            }
        });
        readable.keySet().forEach(Hash::flush);
    }

    void finish() {
        for (Hash hash : hashes.values()) {
            hash.put(HashFields.TOTAL, hash.totals.packWith(NOTHING, hash.names));
            hash.flush();
        }
    }

    private Hash hash(int shard) {
        return hashes.computeIfAbsent(shard, Hash::new);
    }

    private static int shardOf(Sharding sharding, String entity) {
        int shard = sharding.shardOf(entity);
        if (shard == Sharding.NONE) {
            throw new SettingException(
                    "The store has counts of the id " + entity + ", which lies in none of the ranges");
        }
        return shard;
    }
}
