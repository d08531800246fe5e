package dev.tally.store.generation;

import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Some of a shard's keys of one month, at one instant. It is the most that a copy holds in memory. Packed hashes are
 * read in pages; one call then reads the rest, and shows by their stamps that they have not changed since.
 *
 * @param keys by name: a hash's fields and values in turn, or a sorted set's members
 */
record MonthDump(Map<String, String> meta, Map<String, List<byte[]>> keys) {
    private static final Script READ_MONTH = LuaSource.load("generation/read-month.lua");

    /** If sealing changes the month this often while it is read in pages, one long script reads it whole. */
    private static final int PAGED_ATTEMPTS = 5;

    /** Kinds of key, by the first word of their names, with spaces between. */
    record Kinds(String small, String packed) {}

    private record Scanned(String stamp, List<byte[]> items) {}

    /** Leaves out the keys of days from {@code end} on. */
    static MonthDump read(Shards shards, int shard, YearMonth month, LocalDate end, Kinds kinds) {
        Map<String, Scanned> scanned = new HashMap<>();
        for (int attempt = 0; ; attempt++) {
            boolean whole = attempt == PAGED_ATTEMPTS;
            List<byte[]> arguments =
                    Resp.arguments(KeyNames.number(month), KeyNames.number(end), whole, kinds.small(), kinds.packed());
            ReplyReader reply = new ReplyReader(shards.run(shards.call(shard, READ_MONTH, arguments)));
            if (!reply.hasNext()) {
                throw new UnavailableException("Shard " + shard + " was lost or damaged while it was copied");
            }
            MonthDump dump = new MonthDump(reply.hash(), new HashMap<>());
            for (Object each : reply.list()) {
                ReplyReader key = new ReplyReader(each);
                dump.keys.put(key.text(), key.byteStrings());
            }
            boolean complete = true;
            for (Object each : reply.list()) {
                ReplyReader key = new ReplyReader(each);
                String name = key.text();
                long size = key.number();
                String stamp = dump.meta.getOrDefault("stamp:" + name, "");
                Scanned held = whole ? new Scanned(stamp, key.byteStrings()) : scanned.get(name);
                // After a failover a cursor means something else, and the scan may have skipped fields.
                if (held != null && held.stamp().equals(stamp) && held.items().size() == 2 * size) {
                    dump.keys.put(name, held.items());
                } else {
                    complete = false;
                    scanned.remove(name);
                    scanned.put(name, new Scanned(stamp, scan(shards, shard, name)));
                }
            }
            if (complete) {
                return dump;
            }
        }
    }

    private static List<byte[]> scan(Shards shards, int shard, String name) {
        List<byte[]> items = new ArrayList<>();
        Set<ByteBuffer> fields = new HashSet<>();
        new HashScanner(shards).walk(List.of(new HashScanner.Hash(shard, name)), (hash, page) -> {
            for (int i = 0; i < page.size(); i += 2) {
                byte[] field = Resp.bytes(page.get(i));
                if (fields.add(ByteBuffer.wrap(field))) {
                    items.add(field);
                    items.add(Resp.bytes(page.get(i + 1)));
                }
            }
            return true;
        });
        return items;
    }
}
