package dev.tally.store.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.store.format.Sketch;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Copies a shard's sketches in pages while workers add to them. Meanwhile their steps note in a journal which ones they
 * change, and those are read again. Each page leaves a token there, by which the next knows that the server has not gone
 * back in time.
 */
final class SketchCopier {
    private static final int MAX_STARTS = 10;

    private final Shards shards;
    private final int shard;
    /** By the key's name without the shard's prefix, in Latin-1. */
    private final NavigableMap<String, byte[]> held = new TreeMap<>();

    private String token = "";
    private long tokenAt;
    private long firstUnread;
    private int starts;

    SketchCopier(Shards shards, int shard) {
        this.shards = shards;
        this.shard = shard;
    }

    /** Where it stands in the journal, as the scripts take it. */
    List<byte[]> place() {
        return Resp.arguments(token, tokenAt, firstUnread);
    }

    /** Reads all that it has not seen yet. */
    void catchUp() {
        List<byte[]> cursor = List.of();
        // Not the journal's present end, which busy workers could keep out of reach.
        long end = Long.MAX_VALUE;
        do {
            String nextToken = UUID.randomUUID().toString();
            List<byte[]> arguments = place();
            arguments.add(Resp.utf8(nextToken));
            arguments.addAll(cursor);
            List<?> reply = Resp.list(shards.run(shards.call(shard, DumpSketchPageScript.SCRIPT, arguments)));
            if (Resp.number(reply.get(0)) == 1) {
                forget();
            }
            token = nextToken;
            tokenAt = Resp.number(reply.get(1));
            firstUnread = Resp.number(reply.get(2));
            take(reply.get(3));
            cursor = Resp.list(reply.get(4)).stream().map(Resp::bytes).toList();
            end = cursor.isEmpty() ? Math.min(end, tokenAt) : Long.MAX_VALUE;
        } while (firstUnread < end);
    }

    void forget() {
        if (++starts > MAX_STARTS) {
            throw new UnavailableException("Shard " + shard + " of the store "
                    + shards.settings().name() + " keeps being replaced, so no backup was made");
        }
        held.clear();
        token = "";
    }

    /** Takes names and sketches in turn. */
    void take(Object reply) {
        List<?> found = Resp.list(reply);
        for (int i = 0; i < found.size(); i += 2) {
            held.put(new String(Resp.bytes(found.get(i)), ISO_8859_1), Resp.bytes(found.get(i + 1)));
        }
    }

    /** The index's members and their sketches, in turn. */
    List<byte[]> items(String index) {
        List<byte[]> items = new ArrayList<>();
        held.subMap(index + ':', index + ';').forEach((name, sketch) -> {
            if (Sketch.decode(sketch).isEmpty()) {
                throw new UnavailableException(
                        "Shard " + shard + " of the store " + shards.settings().name()
                                + " has lost a sketch of visitors, so no backup was made: `tally verify` names it");
            }
            items.add(name.substring(index.length() + 1).getBytes(ISO_8859_1));
            items.add(sketch);
        });
        return items;
    }
}
