package dev.tally.store.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.Sketch;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Copies a shard's sketches in pages while workers add to them. Meanwhile their flushes note in a journal which ones they
 * change, and those are read again. Each page leaves a token there, by which the next knows that the server has not gone
 * back in time.
 */
final class SketchCopier {
    private static final Script SCRIPT = LuaSource.load("dump/dump-sketch-page.lua");
    private static final int MAX_STARTS = 10;

    private final Shards shards;
    private final int shard;
    /** By the key's name without the shard's prefix, in Latin-1. */
    private final NavigableMap<String, byte[]> sketches = new TreeMap<>();

    private String token = "";
    private long tokenIndex;
    private long firstUnread;
    private int starts;

    SketchCopier(Shards shards, int shard) {
        this.shards = shards;
        this.shard = shard;
    }

    /** Where it stands in the journal, as the scripts take it. */
    List<byte[]> journalPosition() {
        return Resp.arguments(token, tokenIndex, firstUnread);
    }

    /** Reads all that it has not seen yet. */
    void catchUp() {
        List<byte[]> cursor = List.of();
        // Not the journal's present end, which busy workers could keep out of reach.
        long end = Long.MAX_VALUE;
        do {
            String nextToken = UUID.randomUUID().toString();
            List<byte[]> arguments = journalPosition();
            arguments.add(Resp.utf8(nextToken));
            arguments.addAll(cursor);
            ReplyReader reply = new ReplyReader(shards.run(shards.call(shard, SCRIPT, arguments)));
            if (reply.number() == 1) {
                restart();
            }
            token = nextToken;
            tokenIndex = reply.number();
            firstUnread = reply.number();
            putAll(reply.byteStrings());
            cursor = reply.byteStrings();
            end = cursor.isEmpty() ? Math.min(end, tokenIndex) : Long.MAX_VALUE;
        } while (firstUnread < end);
    }

    void restart() {
        if (++starts > MAX_STARTS) {
            throw new UnavailableException("Shard " + shard + " of the store "
                    + shards.settings().name() + " keeps being replaced, so no backup was made");
        }
        sketches.clear();
        token = "";
    }

    /** Takes names and sketches in turn. */
    void putAll(List<byte[]> found) {
        for (int i = 0; i < found.size(); i += 2) {
            sketches.put(new String(found.get(i), ISO_8859_1), found.get(i + 1));
        }
    }

    /** The index's members and their sketches, in turn. */
    List<byte[]> items(String index) {
        List<byte[]> items = new ArrayList<>();
        sketches.subMap(index + ':', index + ';').forEach((name, sketch) -> {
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
