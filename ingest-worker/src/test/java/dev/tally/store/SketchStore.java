package dev.tally.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.HllRegisters;
import dev.tally.event.Increments;
import dev.tally.it.Visitors;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Sketch;
import dev.tally.store.seal.VisitSealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** A {@link TestStore} that takes visitors too. */
public final class SketchStore implements AutoCloseable {
    public final TestStore counts = new TestStore(null);
    public final Shards shards = counts.shards;
    public final Visitors expected = new Visitors();

    public void visit(String entity, LocalDate day, boolean byDay, String visitor) {
        counts.add(entity, "view", day, 1);
        Increments record = new Increments();
        byte[] id = entity.getBytes(UTF_8);
        byte[] series = "entity\tview".getBytes(UTF_8);
        byte[] who = visitor.getBytes(UTF_8);
        long time = day.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
        record.add(
                record.appendText(id, 0, id.length),
                id.length,
                record.appendText(series, 0, series.length),
                series.length,
                time,
                1);
        record.setVisitor(0, record.appendText(who, 0, who.length), who.length, byDay);
        int mark = new HllRegisters().of(who, 0, who.length);
        counts.batch.addVisit(shards.layout().sharding().shardOf(entity), record, 0, mark, false);
        counts.batch.addVisit(HllRegisters.siteShard(mark, 2), record, 0, mark, true);
        expected.add("entity", entity, "view", day, byDay, visitor);
    }

    /** One visitor, of its own, for each of so many entities. */
    public void visitEach(int entities, LocalDate day) {
        for (int i = 0; i < entities; i++) {
            visit("e" + i, day, false, day + "-" + i);
        }
        counts.flush();
    }

    public void seal() {
        seal(shards);
    }

    public void seal(Shards through) {
        ShardInventory.ofAll(shards)
                .forEach(inventory -> inventory.sizes().keySet().stream()
                        .filter(KeyNames::isVisitLog)
                        .forEach(log ->
                                VisitSealer.seal(through, inventory.shard(), KeyNames.monthOf(log), () -> false)));
    }

    /** What the reader makes of all of an entity's sketches together. */
    public long estimate(String entity) {
        Sketch merged = new Sketch();
        counts.reader.readSketches(
                entity.isEmpty() ? List.of() : List.of(entity), TestStore.ALL, (name, sketch) -> merged.addAll(sketch));
        return merged.estimate();
    }

    public List<String> missingKeys() {
        return ShardInventory.ofAll(shards).stream()
                .flatMap(inventory -> inventory.missingKeys().stream())
                .toList();
    }

    public void assertExact() {
        expected.assertHeldBy(List.of(counts.server), "tally");
    }

    @Override
    public void close() {
        counts.close();
    }
}
