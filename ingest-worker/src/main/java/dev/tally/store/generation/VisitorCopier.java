package dev.tally.store.generation;

import dev.tally.event.HllRegisters;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Sharding;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedSketches;
import dev.tally.store.format.Position;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleConsumer;

/** Copies a live store's sketches of visitors into the shards of its next generation, one month of a shard at a time. */
public final class VisitorCopier {
    private static final MonthDump.Kinds KINDS = new MonthDump.Kinds("visits", "visitors");
    private static final int ENTITIES_PER_CALL = 500;

    private final Shards source;
    private final UnfinishedShards target;
    private final Sharding sharding;
    private final int targetShards;

    public VisitorCopier(Shards source, UnfinishedShards target) {
        this.source = source;
        this.target = target;
        sharding = target.shards().layout().sharding();
        targetShards = target.shards().layout().shards();
    }

    /** Leaves out the sketches whose period begins at {@code end} or later. Returns the positions that it copied at. */
    public Set<Map<Partition, Position>> copy(LocalDate end, DoubleConsumer progress) {
        List<YearMonth> months = ShardInventory.ofAll(source).stream()
                .flatMap(inventory -> inventory.sizes().keySet().stream())
                .filter(KeyNames::holdsVisitors)
                .map(KeyNames::monthOf)
                .filter(month -> month.atDay(1).isBefore(end))
                .distinct()
                .toList();
        Set<Map<Partition, Position>> positions = new HashSet<>();
        for (YearMonth month : months) {
            String name = KeyNames.packedVisitors(month);
            Map<Integer, PackedSketches> site = new HashMap<>();
            for (int shard : source.all()) {
                MonthDump dump = MonthDump.read(source, shard, month, Periods.LAST_DATE, KINDS);
                positions.add(ShardState.positions(dump.meta(), new HashMap<>()));
                Map<String, PackedSketches> byEntity = PackedSketches.ofMonth(
                        dump.keys().getOrDefault(name, List.of()),
                        dump.keys().getOrDefault(KeyNames.visitLog(month), List.of()));
                for (PackedSketches sketches : byEntity.values()) {
                    sketches.keys().stream()
                            .filter(key -> !month.atDay(Math.max(1, key.day())).isBefore(end))
                            .forEach(sketches::remove);
                }
                PackedSketches ofSite = byEntity.remove(HashFields.TOTAL);
                if (ofSite != null) {
                    divide(ofSite, site);
                }
                write(name, byEntity);
                progress.accept(
                        (months.indexOf(month) + (shard + 1.0) / source.layout().shards()) / months.size());
            }
            site.forEach((shard, part) ->
                    target.writePacked(shard, name, List.of(Resp.utf8(HashFields.TOTAL), part.toBytes())));
        }
        return positions;
    }

    /** The site's sketches are spread over the shards by register. */
    private void divide(PackedSketches ofSite, Map<Integer, PackedSketches> byShard) {
        for (PackedSketches.Key key : ofSite.keys()) {
            for (int mark : ofSite.sketch(key).marks()) {
                byShard.computeIfAbsent(HllRegisters.siteShard(mark, targetShards), unused -> new PackedSketches())
                        .sketch(key)
                        .add(mark);
            }
        }
    }

    private void write(String name, Map<String, PackedSketches> byEntity) {
        Map<Integer, List<byte[]>> byShard = new HashMap<>();
        byEntity.forEach((entity, sketches) -> {
            byte[] packed = sketches.toBytes();
            if (packed.length > 0) {
                byShard.computeIfAbsent(sharding.shardOf(entity), unused -> new ArrayList<>())
                        .addAll(List.of(Resp.utf8(entity), packed));
            }
        });
        byShard.forEach((shard, items) -> {
            for (int from = 0; from < items.size(); from += 2 * ENTITIES_PER_CALL) {
                target.writePacked(
                        shard, name, items.subList(from, Math.min(items.size(), from + 2 * ENTITIES_PER_CALL)));
            }
        });
    }
}
