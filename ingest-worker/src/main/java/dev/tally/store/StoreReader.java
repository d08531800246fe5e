package dev.tally.store;

import dev.tally.event.Periods;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.leaders.LeaderReader;
import dev.tally.store.leaders.StoreLeaders;
import dev.tally.store.read.CounterReader;
import dev.tally.store.read.CounterReader.Scope;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.NamedEvents;
import dev.tally.store.read.RecordedMappings;
import dev.tally.store.read.ShardEntities;
import dev.tally.store.read.SketchReader;
import dev.tally.store.read.StoreHandle;
import dev.tally.store.read.StoreTracker;
import dev.tally.store.scan.EntityScan;
import dev.tally.store.shard.ScanThrottle;
import dev.tally.store.shard.Shards;
import dev.tally.support.HeapBudget;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads a store from Redis alone, and finds it when first asked. */
public final class StoreReader implements CounterSource {
    private final StoreTracker tracker;

    public StoreReader(ScriptRunner redis, StoreSettings settings) {
        tracker = new StoreTracker(redis, settings);
    }

    @Override
    public Periods periods() {
        return tracker.current().shards().layout().periods();
    }

    @Override
    public RecordedMappings mappings(Predicate<RecordedMappings> suffices) {
        return tracker.current().mappings(suffices);
    }

    @Override
    public MinuteWindow minutes() {
        return tracker.current().minutes();
    }

    @Override
    public NamedEvents namedEvents() {
        return NamedEvents.read(tracker.current());
    }

    @Override
    public Coverage read(List<String> entities, Selection selection, Visitor visitor) {
        StoreHandle store = tracker.current();
        Shards shards = store.shards();
        List<ShardEntities> byShard = ShardEntities.group(shards, entities, unroutable -> {
            visitor.beginEntity(unroutable);
            visitor.endEntity();
        });
        return new CounterReader(store, shards, selection, Scope.of(visitor)).read(byShard, visitor);
    }

    @Override
    public Coverage readTotals(Selection selection, Visitor visitor) {
        StoreHandle store = tracker.current();
        return new CounterReader(store, store.shards(), selection, Scope.of(visitor)).readTotals(visitor);
    }

    @Override
    public Optional<StoreLeaders> leaders(Selection selection, int limit, Consumer<Coverage> check) {
        // Leaders are of whole days.
        if (selection.periods() != null) {
            return Optional.empty();
        }
        StoreHandle store = tracker.current();
        Shards shards = store.shards();
        Coverage coverage = new CounterReader(store, shards, selection, Scope.COUNTS).readCoverage();
        check.accept(coverage);
        return new LeaderReader(
                        shards, selection.from(), selection.to(), selection.events(), selection::includes, limit)
                .read()
                .map(lists -> new StoreLeaders(coverage, lists, () -> tracker.current() == store));
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle) {
        return scan(selection, visitor, throttle, coverage -> {});
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle, Consumer<Coverage> check) {
        return new EntityScan(tracker.current(), selection, visitor, throttle).run(HeapBudget.SCAN_SLICE, check);
    }

    @Override
    public VisitorRuleHistory visitorRuleHistory(String entity) {
        // First, so that a worker that changes its mapping between the two reads shows in one or the other.
        RecordedMappings recorded = mappings(RecordedMappings::isRecent);
        StoreHandle store = tracker.current();
        int shard = ShardEntities.group(store.shards(), List.of(entity), unroutable -> {})
                .get(0)
                .shard();
        Selection any = new Selection(null, List.of(), Periods.FIRST_DATE, Periods.FIRST_DATE);
        return new VisitorRuleHistory(
                new SketchReader(store, any).ruleHistory(shard).all(),
                recorded.visitorRulesInUse(),
                recorded.staleVisitors());
    }

    @Override
    public Coverage readSketches(List<String> entities, Selection selection, SketchVisitor visitor) {
        StoreHandle store = tracker.current();
        List<ShardEntities> byShard = entities.isEmpty()
                ? ShardEntities.inEveryShard(store.shards(), List.of(HashFields.TOTAL))
                : ShardEntities.group(store.shards(), entities, visitor::endEntity);
        return new SketchReader(store, selection).read(byShard, visitor);
    }

    public SketchReader sketches(Selection selection) {
        return new SketchReader(tracker.current(), selection);
    }
}
