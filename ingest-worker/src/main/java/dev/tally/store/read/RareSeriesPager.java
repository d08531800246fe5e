package dev.tally.store.read;

import dev.tally.redis.Resp;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Completes a reply of {@code read-entities.lua} that stopped short in an entity's flood of names, by one short script a page.
 * Each page shows that nothing was sealed since that reply, so a counter is neither missed nor counted in both tiers.
 */
final class RareSeriesPager {
    private static final int LIVE = 2;
    private static final int AS_OF = 3;
    private static final int UNREAD = 8;
    private static final int RARE_IN_LIVE = 3;

    private RareSeriesPager() {}

    /** Empty if the shard has changed too much meanwhile, and must be read again. */
    static Optional<List<?>> complete(Shards shards, int shard, List<?> reply) {
        List<?> unread = Resp.list(reply.get(UNREAD));
        if (unread.isEmpty()) {
            return Optional.of(reply);
        }
        List<Object> lives = new ArrayList<>(Resp.list(reply.get(LIVE)));
        for (Object each : unread) {
            List<?> place = Resp.list(each);
            int liveIndex = (int) Resp.number(place.get(0));
            List<Object> live = new ArrayList<>(Resp.list(lives.get(liveIndex)));
            List<Object> rare = new ArrayList<>(Resp.list(live.get(RARE_IN_LIVE)));
            for (byte[] from = Resp.bytes(place.get(4)); from.length > 0; ) {
                List<byte[]> arguments = Resp.arguments(shards.layoutText(), reply.get(AS_OF));
                arguments.addAll(
                        List.of(Resp.bytes(live.get(0)), Resp.bytes(place.get(2)), Resp.bytes(place.get(3)), from));
                List<?> page = Resp.list(shards.run(shards.call(shard, ReadRareSeriesScript.SCRIPT, arguments)));
                if (page.isEmpty()) {
                    return Optional.empty();
                }
                rare.add(List.of(place.get(1), page.get(0)));
                from = Resp.bytes(page.get(1));
            }
            live.set(RARE_IN_LIVE, rare);
            lives.set(liveIndex, live);
        }
        List<Object> whole = new ArrayList<>(reply);
        whole.set(LIVE, lives);
        return Optional.of(whole);
    }
}
