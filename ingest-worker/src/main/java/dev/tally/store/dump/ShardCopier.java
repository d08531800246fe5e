package dev.tally.store.dump;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Copies a shard while workers flush and seal. Sealed hashes, which are most of it, are read in pages. One call then
 * reads the rest and checks by their stamps that they have not changed since, so the copy is of that call's instant.
 */
public final class ShardCopier {
    private static final Script DUMP_SHARD = LuaSource.load("dump/dump-shard.lua");
    private static final Script DUMP_SEALED_PAGE = LuaSource.load("dump/dump-sealed-page.lua");
    /** Sealed fields that the last call may read itself. It doubles with each try, so that no sealer can starve it. */
    private static final long FIRST_BUDGET = 2_000;

    private record Sealed(String stamp, List<byte[]> items) {}

    private final Shards shards;
    private final int shard;
    private final Map<String, Sealed> sealedCopies = new HashMap<>();

    private ShardCopier(Shards shards, int shard) {
        this.shards = shards;
        this.shard = shard;
    }

    public static ShardDump copy(Shards shards, int shard) {
        ShardCopier copier = new ShardCopier(shards, shard);
        for (long budget = FIRST_BUDGET; ; budget *= 2) {
            ReplyReader reply = copier.requestDump(budget);
            List<?> lacking = reply.list();
            if (lacking.isEmpty()) {
                return copier.assemble(reply.list());
            }
            lacking.forEach(name -> copier.copySealed(Resp.text(name)));
        }
    }

    private ReplyReader requestDump(long budget) {
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), budget);

        sealedCopies.forEach((name, month) -> arguments.addAll(Resp.arguments(name, month.stamp())));
        Object reply = shards.run(shards.call(shard, DUMP_SHARD, arguments));
        if (reply instanceof byte[] problem) {
            throw new UnavailableException(
                    "Shard " + shard + " of the store " + shards.settings().name() + " is " + Resp.text(problem)
                            + ", so no backup was made: see `tally offsets`");
        }
        return new ReplyReader(reply);
    }

    /** Keeps the copy only if the hash did not change meanwhile. */
    private void copySealed(String name) {
        sealedCopies.remove(name);
        Set<String> stamps = new HashSet<>();
        Set<ByteBuffer> fields = new HashSet<>();
        List<byte[]> items = new ArrayList<>();
        String cursor = "0";
        long size;
        do {
            ReplyReader reply =
                    new ReplyReader(shards.run(shards.call(shard, DUMP_SEALED_PAGE, Resp.arguments(name, cursor))));
            stamps.add(reply.text());
            size = reply.number();
            cursor = reply.text();
            List<byte[]> page = reply.byteStrings();
            for (int i = 0; i < page.size(); i += 2) {
                if (fields.add(ByteBuffer.wrap(page.get(i)))) {
                    items.addAll(page.subList(i, i + 2));
                }
            }
        } while (stamps.size() == 1 && !cursor.equals("0"));
        // After a failover the cursor means something else, and the scan may have skipped fields.
        if (stamps.size() == 1 && size > 0 && fields.size() == size) {
            sealedCopies.put(name, new Sealed(stamps.iterator().next(), items));
        }
    }

    private ShardDump assemble(List<?> found) {
        Map<String, List<byte[]>> keys = new TreeMap<>();
        for (Object each : found) {
            ReplyReader key = new ReplyReader(each);
            String name = key.text();
            keys.put(
                    name,
                    key.hasNext()
                            ? key.byteStrings()
                            : Objects.requireNonNull(sealedCopies.get(name)).items());
        }
        return new ShardDump(keys);
    }
}
