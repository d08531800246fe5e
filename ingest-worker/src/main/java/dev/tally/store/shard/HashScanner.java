package dev.tally.store.shard;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Pages through many hashes side by side. It sends HSCAN itself, as passing each value through Lua would more than
 * double Redis's work. A field that stays in its hash throughout comes at least once.
 */
public final class HashScanner {
    private static final Script HSCAN = Script.command("HSCAN");
    private static final int PAGE = 1_000;
    /** Redis runs a round's calls back to back, so a round has many only while their pages are small. */
    private static final int FIELDS_PER_ROUND = 4_000;

    private static final int MAX_CALLS = 32;
    private static final String START = "0";

    public record Hash(int shard, String name) {}

    private record Cursor(Hash hash, String at) {}

    private final Shards shards;
    private int calls = FIELDS_PER_ROUND / PAGE;

    public HashScanner(Shards shards) {
        this.shards = shards;
    }

    /** Hands over pages of fields and values in turn. Returns false as soon as the consumer does. */
    public boolean walk(List<Hash> hashes, BiPredicate<Hash, List<?>> consumer) {
        Deque<Cursor> pending = new ArrayDeque<>();
        hashes.forEach(hash -> pending.add(new Cursor(hash, START)));
        while (!pending.isEmpty()) {
            List<Cursor> round = new ArrayList<>();
            while (round.size() < calls && !pending.isEmpty()) {
                round.add(pending.remove());
            }
            List<Object> replies = shards.run(round.stream().map(this::call).toList());
            int fields = 0;
            for (int i = 0; i < round.size(); i++) {
                ReplyReader reply = new ReplyReader(replies.get(i));
                String next = reply.text();
                List<?> page = reply.list();
                if (!consumer.test(round.get(i).hash(), page)) {
                    return false;
                }
                fields += page.size() / 2;

                if (!next.equals(START)) {
                    pending.add(new Cursor(round.get(i).hash(), next));
                }
            }
            int fitting = FIELDS_PER_ROUND * round.size() / Math.max(1, fields);
            calls = Math.max(1, Math.min(fitting, Math.min(2 * calls, MAX_CALLS)));
        }
        return true;
    }

    private ScriptCall call(Cursor cursor) {
        int shard = cursor.hash().shard();
        return new ScriptCall(
                shards.deploymentOf(shard),
                HSCAN,
                List.of(shards.key(shard, cursor.hash().name())),
                () -> Resp.arguments(cursor.at(), "COUNT", PAGE));
    }
}
