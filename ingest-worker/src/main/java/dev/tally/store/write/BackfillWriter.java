package dev.tally.store.write;

import dev.tally.batch.Batch;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Applies steps that add their old sums straight to the sealed months. Going through the live tier would cost Redis
 * several times as much, most of all for a batch that spans many days.
 */
public final class BackfillWriter {
    /** Few, so that another worker seldom writes a month between its reading and the step. */
    private static final int SHARDS_A_ROUND = 8;

    private static final Long STALE_MONTH = -2L;

    private BackfillWriter() {}

    /** As {@link ShardTransaction#applyAll}, for steps that count this batch. */
    public static ShardTransaction.Outcome applyAll(
            Shards shards, List<ShardTransaction> steps, Batch batch, IntPredicate old) {
        List<Object> replies = new ArrayList<>();
        long sealed = 0;
        for (int from = 0; from < steps.size(); from += SHARDS_A_ROUND) {
            List<ShardTransaction> round = steps.subList(from, Math.min(steps.size(), from + SHARDS_A_ROUND));
            List<ShardTransaction.Packed> packed = pack(shards, round, batch, old);
            List<Object> answers = shards.run(IntStream.range(0, round.size())
                    .mapToObj(i -> round.get(i).call(packed.get(i)))
                    .toList());
            List<ScriptCall> throughLiveTier = new ArrayList<>();
            for (int i = 0; i < round.size(); i++) {
                if (STALE_MONTH.equals(answers.get(i))) {
                    throughLiveTier.add(round.get(i).call(ShardTransaction.Packed.NOTHING));
                } else {
                    replies.add(answers.get(i));
                    sealed +=
                            Resp.number(answers.get(i)) < 0 ? 0 : packed.get(i).sums();
                }
            }
            replies.addAll(shards.run(throughLiveTier));
        }
        return ShardTransaction.Outcome.of(replies, sealed);
    }

    private static List<ShardTransaction.Packed> pack(
            Shards shards, List<ShardTransaction> steps, Batch batch, IntPredicate old) {
        List<BackfillSums> sums = steps.stream()
                .map(transaction -> new BackfillSums(shards, transaction.shard, batch, old))
                .toList();
        Iterator<Object> held = shards.run(
                        sums.stream().flatMap(each -> each.fetches().stream()).toList())
                .iterator();
        List<ShardTransaction.Packed> packed = new ArrayList<>();
        sums.forEach(each -> packed.add(each.pack(held)));
        return packed;
    }
}
