package dev.tally.store.scan;

import dev.tally.store.format.Coverage;
import dev.tally.store.read.AddendDecoder;
import dev.tally.store.read.CounterReader;
import dev.tally.store.read.CounterReader.Scope;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.store.read.OffsetVisitor;
import dev.tally.store.read.ShardEntities;
import dev.tally.store.read.StoreHandle;
import dev.tally.store.scan.ScanFetcher.Fetched;
import dev.tally.store.shard.ScanThrottle;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Visits every entity once. The caller's thread unpacks one slice of the store while another fetches the next. */
public final class EntityScan {
    private final StoreHandle store;
    private final Shards shards;
    private final Selection selection;
    private final Visitor visitor;
    private final ScanThrottle throttle;

    public EntityScan(StoreHandle store, Selection selection, Visitor visitor, ScanThrottle throttle) {
        this.store = store;
        shards = store.shards().throttled(throttle);
        this.selection = selection;
        this.visitor = visitor;
        this.throttle = throttle;
    }

    public Coverage run(long sliceBytes, Consumer<Coverage> check) {
        // Fails before any output if a shard is missing or damaged, and all that is read later is at least this fresh.
        Coverage coverage = read(ShardEntities.inEveryShard(shards, List.of()));
        check.accept(coverage);
        // Offsets come only with a read by entity.
        boolean withCounts = !(visitor instanceof OffsetVisitor);
        ScanFetcher fetcher = new ScanFetcher(store, shards, selection, withCounts, sliceBytes);
        double done = 0;
        for (Optional<Fetched> fetched = fetcher.next(); fetched.isPresent(); ) {
            Supplier<Optional<Fetched>> next = shards.runAsync(fetcher::next);
            coverage = coverage.and(CounterReader.withoutParked(visit(fetched.get())));
            done += fetched.get().share();
            throttle.advanced(Math.min(1, done));
            fetched = next.get();
        }
        return coverage;
    }

    private Coverage visit(Fetched fetched) {
        Coverage coverage = fetched.coverage();
        for (ScannedShard counts : fetched.shards()) {
            if (counts.hasCounts()) {
                counts.visit(new AddendDecoder(shards.layout().periods(), selection, visitor), visitor);
            } else {
                coverage = coverage.and(read(List.of(new ShardEntities(counts.shard, counts.entities()))));
            }
        }
        return coverage;
    }

    private Coverage read(List<ShardEntities> byShard) {
        return new CounterReader(store, shards, selection, Scope.of(visitor)).read(byShard, visitor);
    }
}
