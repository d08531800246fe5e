package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedSketches;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.VisitLog;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.SketchVisitor;
import dev.tally.store.read.ReadSketchesScript.Result;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Reads the sketches of a selection in bounded pages. A month's is among them only if all its days are. */
public final class SketchReader {
    /**
     * What one script call read of a shard.
     *
     * @param floor retention has removed the months before this one
     */
    public record Page(
            Map<SketchName, Sketch> sketches,
            Map<Partition, Long> offsets,
            @Nullable YearMonth floor) {}

    /** Some of a shard's entities: those of the slices from one up to another. All of them may not fit the heap. */
    public record Share(int shard, int from, int to) {
        private static final int SLICES = 16;

        public static Share whole(int shard) {
            return new Share(shard, 0, SLICES);
        }

        public boolean has(String entity) {
            int slice = sliceOf(entity);
            return slice >= from && slice < to;
        }

        private static int sliceOf(String entity) {
            byte[] id = Resp.utf8(entity);
            return (VisitLog.bucket(new CRC32(), id, 0, id.length) * SLICES) >> (2 * VisitLog.BUCKET_DIGITS);
        }
    }

    /** Bounds the replies that are held at once. */
    private static final int CALLS_PER_ROUND = 8;

    private static final int ENTITIES_PER_CALL = 100;

    private final StoreHandle store;
    private final Shards shards;
    private final Selection selection;

    public SketchReader(StoreHandle store, Selection selection) {
        this.store = store;
        this.selection = selection;
        shards = store.shards();
    }

    public VisitorRuleHistory ruleHistory(int shard) {
        return VisitorRuleHistory.parse(readLog(shard, List.of(), false).ruleHistory());
    }

    /** Takes at least one group. */
    public Coverage read(List<ShardEntities> byShard, SketchVisitor visitor) {
        List<Coverage> coverages = new ArrayList<>();
        readPages(byShard, false, (entities, page) -> {
            forEachSketch(entities, page, visitor);
            entities.forEach(visitor::endEntity);
            coverages.add(page.coverage());
        });
        return coverages.stream().reduce(Coverage::and).orElseThrow();
    }

    /**
     * Gives every sketch that the share had at the offsets of the first page, which is empty.
     *
     * @return the share that it read: at least one slice, and no more once {@code full} holds
     */
    public Share scan(Share wanted, Consumer<Page> consumer, BooleanSupplier full) {
        int shard = wanted.shard();
        // The log comes before the hashes, as sealing moves entities that way.
        Set<String> entities = new HashSet<>();
        Set<HashScanner.Hash> hashes = new HashSet<>();
        for (String part : VisitLog.PARTS) {
            Result log = requireMigrated(shard, readLog(shard, List.of(part), true));
            consumer.accept(page(Map.of(), log));
            for (ReadSketchesScript.Month month : log.months()) {
                hashes.add(new HashScanner.Hash(shard, KeyNames.packedVisitors(month.month())));
                entities.addAll(
                        PackedSketches.ofMonth(List.of(), month.logMembers()).keySet());
            }
        }
        new HashScanner(shards).walk(List.copyOf(hashes), (hash, fields) -> {
            for (int i = 0; i < fields.size(); i += 2) {
                entities.add(Resp.text(fields.get(i)));
            }
            return true;
        });
        Map<Integer, List<String>> bySlice = entities.stream().collect(Collectors.groupingBy(Share::sliceOf));
        int slice = wanted.from();
        do {
            if (bySlice.containsKey(slice)) {
                readPages(List.of(new ShardEntities(shard, bySlice.get(slice))), true, (some, read) -> {
                    Map<SketchName, Sketch> sketches = new HashMap<>();
                    forEachSketch(some, read, sketches::put);
                    consumer.accept(page(sketches, read));
                });
            }
        } while (++slice < wanted.to() && !full.getAsBoolean());
        return new Share(shard, wanted.from(), slice);
    }

    private static Page page(Map<SketchName, Sketch> sketches, Result read) {
        return new Page(
                sketches, ShardRead.offsetsIn(read.meta()), read.coverage().floor());
    }

    private void readPages(List<ShardEntities> byShard, boolean withMeta, BiConsumer<List<String>, Result> consumer) {
        Deque<ShardEntities> pending = new ArrayDeque<>();
        byShard.forEach(all -> pending.addAll(inCalls(all)));
        while (!pending.isEmpty()) {
            List<ShardEntities> round = new ArrayList<>();
            while (round.size() < CALLS_PER_ROUND && !pending.isEmpty()) {
                round.add(pending.removeFirst());
            }
            Iterator<Object> replies = shards.run(
                            round.stream().map(some -> call(some, withMeta)).toList())
                    .iterator();
            for (ShardEntities asked : round) {
                Result page = requireMigrated(
                        asked.shard(), ReadSketchesScript.parse(store, shards, asked.shard(), replies.next()));
                consumer.accept(asked.entities().subList(0, page.entitiesRead()), page);
                if (page.entitiesRead() < asked.entities().size()) {
                    pending.addFirst(asked.skip(page.entitiesRead()));
                }
            }
        }
    }

    /** A call's entities have the same shortest prefix, and are neighbours by their longest. So it reads little log. */
    private static Collection<ShardEntities> inCalls(ShardEntities all) {
        Deque<ShardEntities> calls = new ArrayDeque<>(List.of(new ShardEntities(all.shard(), new ArrayList<>())));
        String part = "";
        for (Map.Entry<String, String> each : all.entities().stream()
                .map(entity -> Map.entry(String.join("", VisitLog.prefixesOf(entity)), entity))
                .sorted(Map.Entry.comparingByKey())
                .toList()) {
            if (!each.getKey().startsWith(part) || calls.getLast().entities().size() == ENTITIES_PER_CALL) {
                calls.add(new ShardEntities(all.shard(), new ArrayList<>()));
            }
            part = each.getKey().substring(0, 1);
            calls.getLast().entities().add(each.getValue());
        }
        return calls;
    }

    private ScriptCall call(ShardEntities wanted, boolean withMeta) {
        List<String> prefixes = wanted.entities().stream()
                .flatMap(entity -> VisitLog.prefixesOf(entity).stream())
                .distinct()
                .toList();
        return ReadSketchesScript.call(shards, selection, wanted, prefixes, withMeta);
    }

    private Result readLog(int shard, List<String> prefixes, boolean withMeta) {
        ScriptCall call =
                ReadSketchesScript.call(shards, selection, new ShardEntities(shard, List.of()), prefixes, withMeta);
        return ReadSketchesScript.parse(store, shards, shard, shards.run(call));
    }

    private void forEachSketch(List<String> entities, Result page, SketchVisitor visitor) {
        for (ReadSketchesScript.Month month : page.months()) {
            Map<String, PackedSketches> byEntity = new HashMap<>();
            for (int i = 0; i < entities.size(); i++) {
                byEntity.put(
                        entities.get(i),
                        new PackedSketches().merge(month.packed().get(i)));
            }
            month.logMembers().forEach(member -> VisitLog.read(member, byEntity::get));
            for (String entity : entities) {
                PackedSketches sketches = Objects.requireNonNull(byEntity.remove(entity));
                for (PackedSketches.Key key : sketches.keys()) {
                    SketchName name = new SketchName(entity, Series.parse(key.series()), month.month(), key.day());
                    if (name.isWithin(selection.from(), selection.to()) && selection.includes(name.series())) {
                        visitor.add(name, sketches.sketch(key));
                    }
                }
            }
        }
    }

    private Result requireMigrated(int shard, Result page) {
        if (!page.migrated()) {
            throw store.unavailable(shard, "of an earlier format: a running worker migrates its visitors");
        }
        return page;
    }
}
