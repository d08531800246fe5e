package dev.tally.store.scan;

import dev.tally.fault.UnavailableException;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterReader;
import dev.tally.store.read.CounterReader.Scope;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.StoreHandle;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.Shards;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a store in slices that fit in memory, each sealed value once.
 *
 * <p>If a shard's stamps are the same after as before, nothing was sealed in between. Its sealed values then hold for
 * that whole time, and no live field has gone. So an entity that the walk did not see live was not so at the start, and
 * the others need only their live fields read at one instant. If a stamp differs, the entities alone are kept.
 */
final class ScanFetcher {
    private static final int MAX_SHARDS = 64;
    /** Small shards are fetched together, up to about this size, to save round trips. */
    private static final long TARGET_SLICE_BYTES = 1 << 20;

    private static final int MAX_SERVER_CHANGES = 3;

    /** @param share of the whole store */
    record Fetched(List<ScannedShard> shards, Coverage coverage, double share) {}

    /** The entities of these shards whose hash has the given bits under the mask. */
    private record Slice(List<Integer> shards, int mask, int bits) {
        boolean contains(String entity) {
            return (entity.hashCode() & mask) == bits;
        }

        List<Slice> halves() {
            int half = shards.size() / 2;
            return half > 0
                    ? List.of(
                            new Slice(shards.subList(0, half), 0, 0),
                            new Slice(shards.subList(half, shards.size()), 0, 0))
                    : List.of(
                            new Slice(shards, 2 * mask + 1, bits), new Slice(shards, 2 * mask + 1, bits | (mask + 1)));
        }
    }

    private final CounterReader liveReader;
    private final Shards shards;
    private final Selection selection;
    private final boolean withCounts;
    private final long maxBytes;
    private final HashScanner scanner;
    private final Deque<Slice> pending = new ArrayDeque<>();
    private int nextShard;
    private int shardsPerSlice = 2;
    private int serverChanges;

    ScanFetcher(StoreHandle store, Shards shards, Selection selection, boolean withCounts, long maxBytes) {
        liveReader = new CounterReader(store, shards, selection, Scope.LIVE_ONLY);
        this.shards = shards;
        this.selection = selection;
        this.withCounts = withCounts;
        this.maxBytes = maxBytes;
        scanner = new HashScanner(shards);
    }

    /** Empty after the last. */
    Optional<Fetched> next() {
        int all = shards.layout().shards();
        while (!pending.isEmpty() || nextShard < all) {
            if (pending.isEmpty()) {
                int end = Math.min(all, nextShard + shardsPerSlice);
                pending.add(new Slice(IntStream.range(nextShard, end).boxed().toList(), 0, 0));
                nextShard = end;
            }
            Fetched fetched = fetch(pending.pop());
            if (fetched != null) {
                return Optional.of(fetched);
            }
        }
        return Optional.empty();
    }

    /** Null if the slice has been put back, whole or in halves. */
    private @Nullable Fetched fetch(Slice slice) {
        List<ShardHashListing> before = ShardHashListing.of(shards, slice.shards(), selection);
        List<ScannedShard> all = IntStream.range(0, before.size())
                .mapToObj(i -> new ScannedShard(slice.shards().get(i), before.get(i), withCounts))
                .toList();
        ShardHashLoader loader = new ShardHashLoader(
                scanner, selection, slice::contains, slice.mask() == -1 ? Long.MAX_VALUE : maxBytes, all);
        if (!loader.walk(counts -> counts.listing.live())
                || !loader.walk(counts -> counts.listing.stamps().keySet())) {
            return split(slice);
        }
        LiveCountCollector live = new LiveCountCollector(all);
        Coverage coverage = liveReader.read(live.byShard(), live);
        List<ShardHashListing> after = ShardHashListing.of(shards, slice.shards(), selection);
        Map<ScannedShard, List<String>> changed = new HashMap<>();
        for (int i = 0; i < all.size(); i++) {
            ShardHashListing earlier = before.get(i);
            ShardHashListing later = after.get(i);
            if (!earlier.stamps().equals(later.stamps())) {
                all.get(i).dropCounts();
                changed.put(all.get(i), later.sealedSince(earlier));
            }
        }
        // An entity that was sealed during the walk is in one of these.
        if (!loader.walk(counts -> changed.getOrDefault(counts, List.of()))) {
            return split(slice);
        }
        if (changedServers(before, after)
                || (!changed.isEmpty()
                        && changedServers(after, ShardHashListing.of(shards, slice.shards(), selection)))) {
            return retry(slice);
        }
        long fitting = TARGET_SLICE_BYTES * all.size() / Math.max(1, loader.bytes());
        shardsPerSlice = (int) Math.max(1, Math.min(fitting, Math.min(4 * shardsPerSlice, MAX_SHARDS)));
        serverChanges = 0;
        double parts = Integer.toUnsignedLong(slice.mask()) + 1;
        return new Fetched(all, coverage, all.size() / parts / shards.layout().shards());
    }

    private static boolean changedServers(List<ShardHashListing> before, List<ShardHashListing> after) {
        return IntStream.range(0, before.size())
                .filter(i -> !before.get(i).server().isEmpty())
                .anyMatch(i -> !before.get(i).server().equals(after.get(i).server()));
    }

    private @Nullable Fetched split(Slice slice) {
        slice.halves().forEach(pending::push);
        shardsPerSlice = 1;
        return null;
    }

    private @Nullable Fetched retry(Slice slice) {
        if (++serverChanges > MAX_SERVER_CHANGES) {
            throw new UnavailableException("Shards keep changing servers during the scan: ask again");
        }
        pending.push(slice);
        return null;
    }
}
