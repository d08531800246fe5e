package dev.tally.store.scan;

import dev.tally.event.Series;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.read.AddendDecoder;
import dev.tally.store.read.CounterSource.Visitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a scan has loaded of one shard: its entities and, unless they were dropped, their counts. */
final class ScannedShard {
    /** What an entity and a value take in memory besides their bytes, roughly. */
    private static final int ENTITY_BYTES = 160;

    /** The same for an id alone, so that the ids of a shard of 60,000 entities fit in a slice of a 256 MB heap. */
    private static final int ID_BYTES = 88;

    private static final int VALUE_BYTES = 24;
    private static final int LIVE_BYTES = 40;

    private record Addend(Series series, int period, long count) {}

    private static final class Entity {
        /** By the index of the month. */
        byte @Nullable [][] packed;
        /** Null if no selected live field was seen. */
        @Nullable
        List<Addend> live;
    }

    /** Stands for every entity whose counts are not kept. */
    private static final Entity ID_ONLY = new Entity();

    final int shard;
    final ShardHashListing listing;
    private final List<String> months;
    private final @Nullable SeriesNames[] names;
    private final Map<String, Entity> entities = new HashMap<>();
    private boolean withCounts;
    private long bytes;

    ScannedShard(int shard, ShardHashListing listing, boolean withCounts) {
        this.shard = shard;
        this.listing = listing;
        this.withCounts = withCounts && listing.isPlain();
        months = listing.stamps().keySet().stream().sorted().toList();
        names = new SeriesNames[months.size()];
    }

    int indexOf(String sealed) {
        return months.indexOf(sealed);
    }

    void addNames(int month, String text) {
        if (withCounts) {
            names[month] = new SeriesNames(text);
        }
    }

    void addSealed(String id, int month, byte[] value) {
        Entity entity = entity(id);
        if (withCounts) {
            if (entity.packed == null) {
                entity.packed = new byte[months.size()][];
            }
            entity.packed[month] = value;
            bytes += VALUE_BYTES + value.length;
        }
    }

    void addLive(String id) {
        Entity entity = entity(id);
        if (withCounts) {
            if (entity.live == null) {
                entity.live = new ArrayList<>(2);
            }
            bytes += LIVE_BYTES;
        }
    }

    private Entity entity(String id) {
        Entity entity = entities.get(id);
        if (entity == null) {
            entity = withCounts ? new Entity() : ID_ONLY;
            entities.put(id, entity);
            bytes += (withCounts ? ENTITY_BYTES : ID_BYTES) + id.length();
        }
        return entity;
    }

    long bytes() {
        return bytes;
    }

    /** Whether every month came with its names, as it does unless the key went away. */
    boolean hasCounts() {
        return withCounts && !Arrays.asList(names).contains(null);
    }

    /** From now on only entity ids are kept. */
    void dropCounts() {
        withCounts = false;
        entities.replaceAll((id, entity) -> ID_ONLY);
        bytes = entities.keySet().stream()
                .mapToLong(id -> ID_BYTES + id.length())
                .sum();
    }

    List<String> entities() {
        return List.copyOf(entities.keySet());
    }

    List<String> liveEntities() {
        return entities.entrySet().stream()
                .filter(entity -> entity.getValue().live != null)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** For one of {@link #liveEntities}. */
    void addLiveCount(String id, Series series, int period, long count) {
        List<Addend> live = entity(id).live;
        if (live != null) {
            live.add(new Addend(series, period, count));
        }
    }

    void visit(AddendDecoder decoder, Visitor visitor) {
        int[] firstPeriods = months.stream().mapToInt(decoder::firstPeriodOf).toArray();
        entities.forEach((id, entity) -> {
            visitor.beginEntity(id);
            byte[][] packed = entity.packed;
            for (int month = 0; packed != null && month < packed.length; month++) {
                SeriesNames ofMonth = names[month];
                if (packed[month] != null && ofMonth != null) {
                    decoder.visitMonth(packed[month], ofMonth, firstPeriods[month]);
                }
            }
            if (entity.live != null) {
                entity.live.forEach(addend -> visitor.add(addend.series(), addend.period(), addend.count()));
            }
            visitor.endEntity();
        });
    }
}
