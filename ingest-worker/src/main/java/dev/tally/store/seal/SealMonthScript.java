package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One call that replaces live fields by packed months that include them. */
final class SealMonthScript {
    private static final Script SCRIPT = LuaSource.load("seal/seal-month.lua");

    private final List<byte[]> entities = new ArrayList<>();
    private final List<byte[]> before = new ArrayList<>();
    private final List<byte[]> after = new ArrayList<>();
    private final Map<String, Map<String, String>> liveFieldsByKey = new HashMap<>();

    void replacePacked(byte[] entity, byte[] expected, byte[] packed) {
        entities.add(entity);
        before.add(expected);
        after.add(packed);
    }

    void deleteLive(String key, String field, String expected) {
        liveFieldsByKey.computeIfAbsent(key, unused -> new LinkedHashMap<>()).put(field, expected);
    }

    /** False if anything is not as expected, and so nothing changed. */
    boolean run(Shards shards, int shard, YearMonth month, String expectedSeriesNames, String seriesNames) {
        String sealed = KeyNames.sealed(month);
        List<byte[]> arguments =
                Resp.arguments(shards.layoutText(), sealed, expectedSeriesNames, seriesNames, entities.size());
        List.of(entities, before, after).forEach(arguments::addAll);
        List<String> written = new ArrayList<>(List.of(sealed));
        liveFieldsByKey.forEach((key, fields) -> {
            written.addAll(List.of(key, KeyNames.rareOf(key)));
            arguments.addAll(Resp.arguments(key, fields.size()));
            fields.keySet().forEach(field -> arguments.add(Resp.utf8(field)));
            fields.values().forEach(value -> arguments.add(Resp.utf8(value)));
        });
        return Resp.number(shards.run(shards.call(shard, SCRIPT, written, () -> arguments))) == 1;
    }
}
