package dev.tally.store.migrate;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardProbe;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Migrates shards in short atomic steps. It may be cut after any, and several workers may run it at once. */
public final class FormatMigration {
    private static final Logger LOG = LoggerFactory.getLogger(FormatMigration.class);
    private static final Script SCRIPT = LuaSource.load("migrate/migrate-shard.lua");
    private static final Long DONE = 0L;

    private FormatMigration() {}

    /** It takes one round trip if there is nothing to do. */
    public static void run(Shards shards) {
        List<Object> replies = shards.run(
                shards.all().stream().map(shard -> read(shards, shard)).toList());
        List<Integer> pending = new ArrayList<>(shards.all());
        pending.removeIf(shard -> DONE.equals(replies.get(shard)));
        if (pending.isEmpty()) {
            return;
        }
        LOG.info("Migrating {} shards to store format {}", pending.size(), Layout.NEWEST_FORMAT);
        // Workers that migrate at once then seldom meet in a shard.
        Collections.shuffle(pending);
        for (int shard : pending) {
            for (Object reply = replies.get(shard); !DONE.equals(reply); reply = shards.run(read(shards, shard))) {
                if (reply instanceof List) {
                    move(shards, shard, new ReplyReader(reply));
                }
            }
        }
        LOG.info("The migration is complete");
    }

    private static ScriptCall read(Shards shards, int shard) {
        return shards.call(shard, SCRIPT, Resp.arguments(shards.layoutText(), "read"));
    }

    private static void move(Shards shards, int shard, ReplyReader page) {
        String index = page.text();
        Format2Sketches sketches = new Format2Sketches();
        List<byte[]> members = new ArrayList<>();
        Map<String, byte[]> before = new LinkedHashMap<>();
        for (Object each : page.list()) {
            ReplyReader found = new ReplyReader(each);
            byte[] member = found.bytes();
            members.add(member);
            before.putIfAbsent(sketches.add(member, found.bytes()), found.bytes());
        }
        before.forEach(sketches::addPacked);
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), "move", index, sketches.anyLost(), members.size());
        arguments.addAll(members);
        arguments.add(Resp.utf8(before.size()));
        before.keySet().forEach(entity -> arguments.add(Resp.utf8(entity)));
        arguments.addAll(before.values());
        arguments.addAll(sketches.fieldsAndValues());
        shards.run(shards.call(shard, SCRIPT, arguments));
    }

    /** For a shard that is about to be removed or replaced: unlinks those of its keys that its meta does not list. */
    public static void dropUnlistedKeys(Shards shards, ShardProbe found) {
        ScriptCall call = new ScriptCall(
                found.deployment(),
                SCRIPT,
                List.of(shards.key(found.shard(), KeyNames.META)),
                () -> Resp.arguments(Layout.inFormat(Layout.NEWEST_FORMAT, found.layout()), "drop"));
        boolean more = true;
        while (more) {
            more = !DONE.equals(shards.run(call));
        }
    }

    /** Takes and gives a backup's shard, as each key's items by its name. One that needs no change keeps its version. */
    public static Map<String, List<byte[]>> ofBackup(Map<String, List<byte[]>> keys) {
        Map<String, List<byte[]>> migrated = new TreeMap<>();
        keys.forEach((name, items) -> {
            if (!name.startsWith("uv:")) {
                migrated.put(name, items);
                return;
            }
            Format2Sketches sketches = new Format2Sketches();
            for (int i = 0; i < items.size(); i += 2) {
                sketches.add(items.get(i), items.get(i + 1));
            }
            migrated.put(KeyNames.packedVisitors(KeyNames.monthOf(name)), sketches.fieldsAndValues());
        });
        boolean hadRareSeries = RareSeries.replaceByLists(migrated);
        Map<String, String> meta = Resp.hash(Objects.requireNonNull(keys.get(KeyNames.META)));
        meta.keySet().removeAll(List.of("uvDiscards", "uvStrays"));
        migrated.remove(KeyNames.META);
        if (hadRareSeries || !keys.keySet().containsAll(migrated.keySet())) {
            meta.put("keys", String.join(" ", migrated.keySet()));
            meta.computeIfPresent("layout", (field, layout) -> Layout.inFormat(Layout.NEWEST_FORMAT, layout));
            migrated.keySet().stream()
                    .filter(KeyNames::holdsVisitors)
                    .forEach(name -> meta.put("stamp:" + name, "migrated"));
        }
        List<byte[]> items = new ArrayList<>();
        meta.forEach((field, value) -> items.addAll(Resp.arguments(field, value)));
        migrated.put(KeyNames.META, items);
        return migrated;
    }
}
