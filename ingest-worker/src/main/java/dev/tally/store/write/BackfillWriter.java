package dev.tally.store.write;

import dev.tally.batch.Batch;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Applies flushes that add their old sums straight to the sealed months. Going through the live tier would cost Redis
 * several times as much, most of all for a batch that spans many days.
 */
final class BackfillWriter {
    /** Many, so that a round takes little heap, and another worker seldom writes a month while it is being packed. */
    private static final int ROUNDS = 32;

    private static final Long STALE_MONTH = -2L;

    private BackfillWriter() {}

    /** In two halves side by side, so that packing in Java overlaps with the other's step in Redis. */
    static FlushOutcome applyAll(Shards shards, List<ShardFlush> flushes, Batch batch, IntPredicate old) {
        // Shards may be visited at the same time only once their sizes have been asked for.
        flushes.forEach(flush -> batch.size(flush.shard));
        int half = flushes.size() / 2;
        Supplier<FlushOutcome> second =
                shards.runAsync(() -> apply(shards, flushes.subList(half, flushes.size()), batch, old));
        FlushOutcome first;
        FlushOutcome other;
        try {
            first = apply(shards, flushes.subList(0, half), batch, old);
        } finally {
            // Also after a failure, as the batch is reused.
            other = second.get();
        }
        return first.and(other);
    }

    private static FlushOutcome apply(Shards shards, List<ShardFlush> flushes, Batch batch, IntPredicate old) {
        List<Object> replies = new ArrayList<>();
        long sealed = 0;
        int shardsARound = Math.max(1, batch.shards() / ROUNDS);
        for (int from = 0; from < flushes.size(); from += shardsARound) {
            List<ShardFlush> round = flushes.subList(from, Math.min(flushes.size(), from + shardsARound));
            List<ShardFlush.Packed> packed = pack(shards, round, batch, old);
            List<Object> answers = shards.run(IntStream.range(0, round.size())
                    .mapToObj(i -> round.get(i).call(packed.get(i)))
                    .toList());
            List<ScriptCall> throughLiveTier = new ArrayList<>();
            for (int i = 0; i < round.size(); i++) {
                if (STALE_MONTH.equals(answers.get(i))) {
                    throughLiveTier.add(round.get(i).call(ShardFlush.Packed.NOTHING));
                } else {
                    replies.add(answers.get(i));
                    sealed +=
                            Resp.number(answers.get(i)) < 0 ? 0 : packed.get(i).sums();
                }
            }
            replies.addAll(shards.run(throughLiveTier));
        }
        return FlushOutcome.of(replies, sealed);
    }

    private static List<ShardFlush.Packed> pack(
            Shards shards, List<ShardFlush> flushes, Batch batch, IntPredicate old) {
        List<BackfillSums> sums = flushes.stream()
                .map(flush -> new BackfillSums(shards, flush.shard, batch, old))
                .toList();
        Iterator<Object> held = shards.run(
                        sums.stream().flatMap(each -> each.fetches().stream()).toList())
                .iterator();
        List<ShardFlush.Packed> packed = new ArrayList<>();
        sums.forEach(each -> packed.add(each.pack(held)));
        return packed;
    }
}
