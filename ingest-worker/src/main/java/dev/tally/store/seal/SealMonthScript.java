package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One call that replaces live fields by packed months that include them. */
final class SealMonthScript {
    private static final Script SCRIPT = LuaSource.load("seal/seal-month.lua");

    private final List<String> packedKeys = new ArrayList<>();
    private final List<byte[]> packedArguments = new ArrayList<>();
    private final Map<String, Map<String, String>> liveFieldsByKey = new HashMap<>();

    /** Adds counts to what was fetched of their entities, in the same order, and uses them up. Returns the new names. */
    String addPacked(String hash, Map<String, PackedMonth> counts, SealedValues stored) {
        SeriesNames names = new SeriesNames(stored.names());
        List<byte[]> before = new ArrayList<>();
        List<byte[]> after = new ArrayList<>();
        for (PackedMonth ofEntity : counts.values()) {
            byte[] held = stored.packed(before.size());
            before.add(held);
            after.add(ofEntity.packWith(held, names));
        }
        packedKeys.add(hash);
        packedArguments.addAll(Resp.arguments(hash, stored.names(), names.text(), counts.size()));
        counts.keySet().forEach(entity -> packedArguments.add(Resp.utf8(entity)));
        packedArguments.addAll(before);
        packedArguments.addAll(after);
        return names.text();
    }

    void deleteLive(String key, String field, String expected) {
        liveFieldsByKey.computeIfAbsent(key, unused -> new LinkedHashMap<>()).put(field, expected);
    }

    /** False if anything is not as expected, and so nothing changed. */
    boolean run(Shards shards, int shard) {
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), packedKeys.size());
        arguments.addAll(packedArguments);
        List<String> written = new ArrayList<>(packedKeys);
        liveFieldsByKey.forEach((key, fields) -> {
            written.addAll(List.of(key, KeyNames.rareOf(key)));
            arguments.addAll(Resp.arguments(key, fields.size()));
            fields.keySet().forEach(field -> arguments.add(Resp.utf8(field)));
            fields.values().forEach(value -> arguments.add(Resp.utf8(value)));
        });
        return Resp.number(shards.run(shards.call(shard, SCRIPT, written, () -> arguments))) == 1;
    }
}
