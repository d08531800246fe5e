package dev.tally.store.scan;

import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.store.read.OffsetVisitor;
import dev.tally.store.read.ReadReplyDecoder;
import dev.tally.store.read.StoreReader;
import dev.tally.store.read.StoreReader.Part;
import dev.tally.store.scan.ScanFetcher.Fetched;
import dev.tally.store.shard.ScanThrottle;
import dev.tally.store.shard.Shards;
import dev.tally.support.HeapBudget;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Visits every entity once. The caller's thread unpacks one slice of the store while another fetches the next. */
public final class EntityScan {
    public static final long SLICE_BYTES = HeapBudget.SCAN_SLICE;

    private final StoreReader reader;
    private final Shards shards;
    private final Selection selection;
    private final Visitor visitor;
    private final ScanThrottle throttle;

    public EntityScan(StoreReader reader, Shards shards, Selection selection, Visitor visitor, ScanThrottle throttle) {
        this.reader = reader;
        this.shards = shards.throttled(throttle);
        this.selection = selection;
        this.visitor = visitor;
        this.throttle = throttle;
    }

    public Coverage run(long sliceBytes, Consumer<Coverage> check) {
        // Fails before any output if a shard is unsound, and all that is read later is at least this fresh.
        Coverage coverage = read(StoreReader.inEveryShard(shards, List.of()));
        check.accept(coverage);
        // Offsets come only with a read of both tiers.
        boolean withCounts = !(visitor instanceof OffsetVisitor);
        ScanFetcher fetcher = new ScanFetcher(reader, shards, selection, withCounts, sliceBytes);
        double done = 0;
        for (Optional<Fetched> fetched = fetcher.next(); fetched.isPresent(); ) {
            Supplier<Optional<Fetched>> next = shards.runAsync(fetcher::next);
            coverage = coverage.and(StoreReader.withoutParked(visit(fetched.get())));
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
                counts.visit(new ReadReplyDecoder(shards.layout().periods(), selection, visitor), visitor);
            } else {
                coverage = coverage.and(read(List.of(new Part(counts.shard, counts.entities()))));
            }
        }
        return coverage;
    }

    private Coverage read(List<Part> parts) {
        return reader.read(shards, parts, selection, visitor, true);
    }
}
