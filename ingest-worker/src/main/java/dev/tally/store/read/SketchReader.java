package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.SketchVisitor;
import dev.tally.store.read.ReadSketchesScript.Cursor;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the sketches of a selection in bounded pages. A month's is among them only if all its days are. */
public final class SketchReader {
    /**
     * What one script call read of a shard.
     *
     * @param sketches empty for one that is missing or unreadable
     * @param floor retention has removed the months before this one
     */
    public record Page(
            Map<SketchName, Optional<Sketch>> sketches,
            Map<Partition, Long> offsets,
            @Nullable YearMonth floor) {}

    /** Bounds the replies that are held at once. */
    private static final int CALLS_PER_ROUND = 32;

    private final StoreHandle store;
    private final Shards shards;
    private final Selection selection;

    public SketchReader(StoreHandle store, Selection selection) {
        this.store = store;
        this.selection = selection;
        shards = store.shards();
    }

    public VisitorRuleHistory ruleHistory(int shard) {
        return VisitorRuleHistory.parse(
                readPage(new Cursor(new ShardEntities(shard, List.of())), false).ruleHistory());
    }

    /** Takes at least one group. */
    public Coverage read(List<ShardEntities> byShard, SketchVisitor visitor) {
        Deque<Cursor> pending =
                new ArrayDeque<>(byShard.stream().map(Cursor::new).toList());
        Coverage coverage = null;
        while (!pending.isEmpty()) {
            List<Cursor> round = new ArrayList<>();
            while (round.size() < CALLS_PER_ROUND && !pending.isEmpty()) {
                round.add(pending.removeFirst());
            }
            Iterator<Object> replies = shards.run(round.stream()
                            .map(cursor -> ReadSketchesScript.call(shards, selection, cursor, false))
                            .toList())
                    .iterator();
            for (Cursor cursor : round) {
                ReadSketchesScript.Result page = ReadSketchesScript.parse(store, shards, cursor, replies.next());
                page.sketches()
                        .forEach((name, sketch) -> visitor.add(
                                name,
                                sketch.orElseThrow(() -> lost(cursor.remaining().shard()))));
                page.finishedEntities().forEach(visitor::endEntity);
                if (!page.next().remaining().entities().isEmpty()) {
                    pending.addFirst(page.next());
                }
                coverage = coverage == null ? page.coverage() : coverage.and(page.coverage());
            }
        }
        return Objects.requireNonNull(coverage);
    }

    /** Gives every sketch of the shard, in at least one page. */
    public void scan(int shard, Consumer<Page> consumer) {
        Cursor cursor = new Cursor(new ShardEntities(shard, List.of("")));
        while (!cursor.remaining().entities().isEmpty()) {
            ReadSketchesScript.Result page = readPage(cursor, true);
            consumer.accept(new Page(
                    page.sketches(),
                    ShardRead.offsetsIn(page.meta()),
                    page.coverage().floor()));
            cursor = page.next();
        }
    }

    private ReadSketchesScript.Result readPage(Cursor cursor, boolean wholeShard) {
        Object reply = shards.run(ReadSketchesScript.call(shards, selection, cursor, wholeShard));
        return ReadSketchesScript.parse(store, shards, cursor, reply);
    }

    private UnavailableException lost(int shard) {
        return new UnavailableException("Shard " + shard + " of the store "
                + shards.settings().name() + " has lost a sketch of visitors: `tally verify` names it");
    }
}
