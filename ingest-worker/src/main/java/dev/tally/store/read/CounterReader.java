package dev.tally.store.read;

import dev.tally.store.format.Coverage;
import dev.tally.store.format.HashFields;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.Visitor;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the selected counts of listed entities, be it one or thousands, in round trips of bounded size. */
public final class CounterReader {
    static final int ENTITIES_PER_CALL = 500;
    /** Bounds the replies that are held at once. */
    private static final int ENTITIES_PER_ROUND = 2_000;
    /** From no plan it takes three: to learn the keys, to learn the live hashes' series, and to read. */
    private static final int MAX_ATTEMPTS = 100;
    /** How long a read waits for an entity that is being sealed between all its steps. */
    private static final Duration SEALING_PATIENCE = Duration.ofSeconds(30);

    /** What is read of a shard. */
    public enum Scope {
        COUNTS,
        LIVE_ONLY,
        WITH_OFFSETS;

        public static Scope of(Visitor visitor) {
            return visitor instanceof OffsetVisitor ? WITH_OFFSETS : COUNTS;
        }
    }

    private final StoreHandle store;
    private final Shards shards;
    private final Selection selection;
    private final Scope scope;

    public CounterReader(StoreHandle store, Shards shards, Selection selection, Scope scope) {
        this.store = store;
        this.shards = shards;
        this.selection = selection;
        this.scope = scope;
    }

    /** Takes at least one group, and at most one for each shard. */
    public Coverage read(List<ShardEntities> byShard, Visitor visitor) {
        AddendDecoder decoder = new AddendDecoder(shards.layout().periods(), selection, visitor);
        return fetch(byShard, counts -> decoder.visit(counts, true));
    }

    /** Checks every shard, and reads no counts. */
    public Coverage readCoverage() {
        return fetch(ShardEntities.inEveryShard(shards, List.of()), counts -> {});
    }

    /** Visits every shard's totals as one entity. */
    public Coverage readTotals(Visitor visitor) {
        AddendDecoder decoder = new AddendDecoder(shards.layout().periods(), selection, visitor);
        visitor.beginEntity(HashFields.TOTAL);
        Coverage coverage = fetch(
                ShardEntities.inEveryShard(shards, List.of(HashFields.TOTAL)), counts -> decoder.visit(counts, false));
        visitor.endEntity();
        return coverage;
    }

    Coverage fetch(List<ShardEntities> byShard, Consumer<ShardCounts> consumer) {
        Deque<ShardEntities> pending = new ArrayDeque<>(byShard);
        Coverage coverage = null;
        while (!pending.isEmpty()) {
            List<ShardEntities> round = new ArrayList<>();
            for (int size = 0; size < ENTITIES_PER_ROUND && !pending.isEmpty(); ) {
                size += Math.min(
                        ENTITIES_PER_CALL, pending.getFirst().entities().size());
                round.add(pending.removeFirst());
            }
            Map<Integer, ShardCounts> fetched = fetchRound(round);
            for (ShardEntities wanted : round) {
                ShardCounts counts = withRemainingParts(Objects.requireNonNull(fetched.remove(wanted.shard())));
                consumer.accept(counts);
                Coverage ofShard = counts.coverage();
                if (counts.entities().size() < wanted.entities().size()) {
                    pending.addLast(wanted.skip(counts.entities().size()));
                    ofShard = withoutParked(ofShard);
                }
                coverage = coverage == null ? ofShard : coverage.and(ofShard);
            }
        }
        return Objects.requireNonNull(coverage);
    }

    /** Reads each shard, and again at once if its plan was out of date. */
    private Map<Integer, ShardCounts> fetchRound(List<ShardEntities> round) {
        Map<Integer, ShardCounts> fetched = new HashMap<>();
        List<ShardRead> reads = round.stream()
                .map(wanted -> new ShardRead(shards, wanted, store.plan(wanted.shard()), selection, scope))
                .toList();
        for (int attempt = 0; !reads.isEmpty(); attempt++) {
            if (attempt == MAX_ATTEMPTS) {
                throw store.unavailable(
                        reads.get(0).wanted.shard(), "changing its keys too fast to be read: ask again");
            }
            Iterator<ReadCommandsScript.Result> results =
                    ReadCommandsScript.run(shards, reads).iterator();
            List<ShardRead> retries = new ArrayList<>();
            for (ShardRead read : reads) {
                Optional<ShardCounts> counts = read.parse(store, results.next());
                store.cache(read.wanted.shard(), read.currentPlan());
                if (counts.isPresent()) {
                    fetched.put(read.wanted.shard(), counts.get());
                } else {
                    retries.add(new ShardRead(shards, read.wanted, read.currentPlan(), selection, scope));
                }
            }
            reads = retries;
        }
        return fetched;
    }

    /** The result may have fewer of the entities. */
    private ShardCounts withRemainingParts(ShardCounts firstRead) {
        long deadline = System.nanoTime() + SEALING_PATIENCE.toNanos();
        for (ShardCounts first = firstRead; ; ) {
            RemainingParts parts = new RemainingParts(shards, selection, first);
            if (parts.isEmpty()) {
                return first;
            }
            ShardCounts whole = parts.read();
            Coverage later = coverageIfUnchanged(first.shard(), parts);
            // The decoder charges them from here on.
            parts.release();
            if (later != null) {
                return whole.withCoverage(whole.coverage().and(withoutParked(later)));
            }
            if (System.nanoTime() - deadline > 0) {
                throw store.unavailable(first.shard(), "sealing the many counters of that entity: ask again");
            }

            // Fewer entities are less likely to meet the sealer.
            first = fetchOne(
                    first.shard(), whole.entities().subList(0, (whole.entities().size() + 1) / 2));
        }
    }

    private @Nullable Coverage coverageIfUnchanged(int shard, RemainingParts parts) {
        for (List<String> left = parts.entities(); ; ) {
            ShardCounts later = fetchOne(shard, left);
            if (!parts.isUnchangedIn(later)) {
                return null;
            }
            left = left.subList(later.entities().size(), left.size());
            if (left.isEmpty()) {
                return later.coverage();
            }
        }
    }

    private ShardCounts fetchOne(int shard, List<String> entities) {
        return Objects.requireNonNull(
                fetchRound(List.of(new ShardEntities(shard, entities))).get(shard));
    }

    /** For a shard that is read more than once, so that its parked increments count once. */
    public static Coverage withoutParked(Coverage coverage) {
        return new Coverage(coverage.asOf(), coverage.holes(), coverage.floor(), 0)
                .with(coverage.neverCaughtUp(), coverage.stopped())
                .withMinutesFrom(coverage.minutesFrom());
    }
}
