package dev.tally.query.top;

import dev.tally.query.counts.Query;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.Coverage;
import dev.tally.store.leaders.ShardLeaders;
import dev.tally.store.leaders.StoreLeaders;
import dev.tally.store.read.CounterReader;
import dev.tally.store.read.CounterSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The threshold algorithm of Fagin, Lotem and Naor. It reads the exact counts of the shards' leaders, ever deeper, until
 * the last row beats all that an unread entity can have.
 */
final class ThresholdSearch {
    /** Longer lists are seldom proven, so they go straight to the scan. */
    private static final int MAX_LIMIT = 10_000;
    /** Counts that need more than this are too flat for leaders to help. */
    private static final int MAX_CANDIDATES = 30_000;

    /** @param deficit how far below zero a count of the previous period can be, and so add to a rise */
    private record Shard(ShardLeaders leaders, double deficit) {}

    private final CounterSource source;
    private final Query query;
    private final int limit;
    private final TopEntities top;
    private final List<Shard> unproven;

    private ThresholdSearch(CounterSource source, Query query, int limit, List<Shard> shards) {
        this.source = source;
        this.query = query;
        this.limit = limit;
        top = new TopEntities(query, limit);
        unproven = shards;
    }

    /** Empty if the leaders prove no list. */
    static Optional<Ranking> run(CounterSource source, Query query, int limit) {
        Optional<StoreLeaders> current = limit > MAX_LIMIT || query.splits().breakdown() != null
                ? Optional.empty()
                : leaders(source, query, query.timeline(), limit);
        if (current.isEmpty()) {
            return Optional.empty();
        }
        Timeline before = query.previous();
        Optional<StoreLeaders> previous = before == null ? current : leaders(source, query, before, 1);
        if (previous.isEmpty() || !current.get().isCurrent().getAsBoolean()) {
            return Optional.empty();
        }
        List<Shard> shards = new ArrayList<>();
        for (int i = 0; i < current.get().shards().size(); i++) {
            shards.add(new Shard(
                    current.get().shards().get(i),
                    previous.get().shards().get(i).deficit()));
        }
        return new ThresholdSearch(source, query, limit, shards).prove(current.get());
    }

    private static Optional<StoreLeaders> leaders(CounterSource source, Query query, Timeline timeline, int limit) {
        Query alone = new Query(query.kind(), query.events(), query.splits(), timeline, null, query.partial());
        return source.leaders(alone.selection(), limit, query::requireCaughtUp);
    }

    private Optional<Ranking> prove(StoreLeaders leaders) {
        Coverage coverage = query.readInto(top, visitor -> readCandidates(leaders.coverage(), visitor));
        return unproven.isEmpty() && leaders.isCurrent().getAsBoolean()
                ? Optional.of(new Ranking(top.inOrder(), coverage))
                : Optional.empty();
    }

    private Coverage readCandidates(Coverage before, CounterSource.Visitor visitor) {
        Coverage coverage = before;
        if (!query.splits().isEmpty()) {
            // The totals show whether any entity's counts lack the split, be it a leader or not.
            coverage = coverage.and(CounterReader.withoutParked(source.readTotals(query.selection(), visitor)));
        }
        Set<String> seen = new HashSet<>();
        int depth = 1 + 3 * limit / (2 * unproven.size());
        for (unproven.removeIf(this::isProven); !unproven.isEmpty(); unproven.removeIf(this::isProven)) {
            List<String> candidates = new ArrayList<>();
            boolean advanced = false;
            for (Shard shard : unproven) {
                advanced |= shard.leaders().advance(depth, entity -> {
                    if (seen.add(entity)) {
                        candidates.add(entity);
                    }
                });
            }
            if (!advanced || seen.size() > MAX_CANDIDATES) {
                break;
            }
            coverage = coverage.and(CounterReader.withoutParked(source.read(candidates, query.selection(), visitor)));
            depth = Math.min(2 * depth, MAX_CANDIDATES);
        }
        return coverage;
    }

    private boolean isProven(Shard shard) {
        double ceiling = shard.leaders().ceiling();
        if (query.previous() != null) {
            return top.lastRowExceeds(ceiling + shard.deficit());
        }
        // A list need not be full if all who are left have nothing.
        return top.lastRowExceeds(ceiling) || (ceiling == 0 && shard.deficit() == 0);
    }
}
