package dev.tally.store.dump;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.Shards;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Copies a shard while workers flush and seal. Sealed hashes, which are most of it, are read in pages. One step then
 * reads the rest and checks by their stamps that they have not changed since, so the copy is of that step's instant.
 */
public final class ShardCopier {
    /** Sealed fields that the last step may read itself. It doubles with each try, so that no sealer can starve it. */
    private static final long FIRST_BUDGET = 2_000;

    private record Sealed(String stamp, List<byte[]> items) {}

    private final Shards shards;
    private final int shard;
    private final Map<String, Sealed> held = new HashMap<>();
    private final SketchCopier sketches;

    private ShardCopier(Shards shards, int shard) {
        this.shards = shards;
        this.shard = shard;
        sketches = new SketchCopier(shards, shard);
    }

    public static ShardDump copy(Shards shards, int shard) {
        ShardCopier copier = new ShardCopier(shards, shard);
        for (long budget = FIRST_BUDGET; ; budget *= 2) {
            List<?> reply = copier.ask(budget);
            List<?> lacking = Resp.list(reply.get(0));
            if (lacking.isEmpty()) {
                copier.sketches.take(reply.get(2));
                Optional<ShardDump> image = copier.image(Resp.list(reply.get(1)));
                if (image.isPresent()) {
                    return image.get();
                }
                copier.sketches.forget();
            }
            for (Object name : lacking) {
                if (Resp.text(name).equals(KeyNames.JOURNAL)) {
                    copier.sketches.catchUp();
                } else {
                    copier.page(Resp.text(name));
                }
            }
        }
    }

    private List<?> ask(long budget) {
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), budget);
        arguments.addAll(sketches.place());
        held.forEach((name, month) -> arguments.addAll(Resp.arguments(name, month.stamp())));
        Object reply = shards.run(shards.call(shard, DumpShardScript.SCRIPT, arguments));
        if (reply instanceof byte[] word) {
            throw new UnavailableException(
                    "Shard " + shard + " of the store " + shards.settings().name() + " is " + Resp.text(word)
                            + ", so no backup was made: see `tally offsets`");
        }
        return Resp.list(reply);
    }

    /** Holds the hash afterwards only if it stayed as it was. */
    private void page(String name) {
        held.remove(name);
        Set<String> stamps = new HashSet<>();
        Set<ByteBuffer> fields = new HashSet<>();
        List<byte[]> items = new ArrayList<>();
        String cursor = "0";
        long size;
        do {
            List<?> reply = Resp.list(
                    shards.run(shards.call(shard, DumpSealedPageScript.SCRIPT, Resp.arguments(name, cursor))));
            stamps.add(Resp.text(reply.get(0)));
            size = Resp.number(reply.get(1));
            cursor = Resp.text(reply.get(2));
            List<byte[]> page = items(reply.get(3));
            for (int i = 0; i < page.size(); i += 2) {
                if (fields.add(ByteBuffer.wrap(page.get(i)))) {
                    items.addAll(page.subList(i, i + 2));
                }
            }
        } while (stamps.size() == 1 && !cursor.equals("0"));
        // After a failover the cursor means something else, and the walk may have skipped fields.
        if (stamps.size() == 1 && size > 0 && fields.size() == size) {
            held.put(name, new Sealed(stamps.iterator().next(), items));
        }
    }

    /** Empty if an index has lost members since its sketches were read. */
    private Optional<ShardDump> image(List<?> found) {
        Map<String, List<byte[]>> keys = new TreeMap<>();
        for (Object each : found) {
            List<?> key = Resp.list(each);
            String name = Resp.text(key.get(0));
            if (KeyNames.isIndex(name)) {
                List<byte[]> items = sketches.items(name);
                if (items.size() != 2 * Resp.number(key.get(1))) {
                    return Optional.empty();
                }
                keys.put(name, items);
            } else {
                keys.put(
                        name,
                        key.get(1) == null
                                ? Objects.requireNonNull(held.get(name)).items()
                                : items(key.get(1)));
            }
        }
        return Optional.of(new ShardDump(keys));
    }

    private static List<byte[]> items(Object reply) {
        return Resp.list(reply).stream().map(Resp::bytes).toList();
    }
}
