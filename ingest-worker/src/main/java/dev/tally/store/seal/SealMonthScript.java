package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.leaders.MonthLeadersUpdate;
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

    private final Map<String, byte[]> packedMonths = new LinkedHashMap<>();
    private final List<String> packedKeys = new ArrayList<>();
    private final List<byte[]> packedArguments = new ArrayList<>();
    private final Map<String, Map<String, String>> liveFieldsByKey = new HashMap<>();
    private SeriesNames monthNames = new SeriesNames("");
    private List<?> stamps = List.of();

    /**
     * Adds counts to what was fetched of their entities, in the same order, and uses them up. The month comes before any
     * hours. Returns the new names.
     */
    String addPacked(String hash, Map<String, PackedMonth> counts, SealedValues stored) {
        SeriesNames names = new SeriesNames(stored.names());
        List<byte[]> before = new ArrayList<>();
        List<byte[]> after = new ArrayList<>();
        for (PackedMonth ofEntity : counts.values()) {
            byte[] held = stored.packed(before.size());
            before.add(held);
            after.add(ofEntity.packWith(held, names));
        }
        if (packedKeys.isEmpty()) {
            monthNames = names;
            counts.keySet().forEach(entity -> packedMonths.put(entity, after.get(packedMonths.size())));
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
        if (shards.run(shards.call(shard, SCRIPT, written, () -> arguments)) instanceof List<?> both) {
            stamps = both;
        }
        return !stamps.isEmpty();
    }

    /** Call after it has run with success. */
    void report(MonthLeadersUpdate leaders) {
        long negatives = liveFieldsByKey.values().stream()
                .flatMap(fields -> fields.values().stream())
                .filter(value -> value.startsWith("-"))
                .count();
        leaders.sealed(Resp.text(stamps.get(0)), Resp.text(stamps.get(1)), monthNames, packedMonths, negatives);
    }
}
