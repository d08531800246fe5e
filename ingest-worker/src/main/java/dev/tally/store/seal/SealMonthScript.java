package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.leaders.MonthLeadersUpdate;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One call that replaces live fields by packed months that include them. */
final class SealMonthScript {
    private static final Script SCRIPT = LuaSource.load("seal/seal-month.lua");

    private record LiveFields(List<byte[]> fields, List<byte[]> expected) {}

    private final Map<String, LiveFields> liveByKey = new HashMap<>();
    private long negatives;
    private List<?> stamps = List.of();

    void deleteLive(String key, byte[] field, String expected) {
        LiveFields live =
                liveByKey.computeIfAbsent(key, unused -> new LiveFields(new ArrayList<>(), new ArrayList<>()));
        live.fields().add(field);
        live.expected().add(Resp.utf8(expected));
        negatives += expected.startsWith("-") ? 1 : 0;
    }

    /** The month comes first among the updates. False if anything is not as expected, and so nothing changed. */
    boolean run(Shards shards, int shard, List<PackedHashUpdate> updates) {
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), updates.size());
        List<String> written = new ArrayList<>();
        for (PackedHashUpdate update : updates) {
            written.add(update.hash);
            update.addTo(arguments);
        }
        liveByKey.forEach((key, live) -> {
            written.add(key);
            arguments.addAll(Resp.arguments(key, live.fields().size()));
            arguments.addAll(live.fields());
            arguments.addAll(live.expected());
        });
        if (!(shards.run(shards.call(shard, SCRIPT, written, () -> arguments)) instanceof List<?> both)) {
            return false;
        }
        stamps = both;
        return true;
    }

    /** Call after it has run with success, with the first update. */
    void report(PackedHashUpdate first, MonthLeadersUpdate leaders) {
        if (KeyNames.isSealed(first.hash)) {
            leaders.sealed(
                    Resp.text(stamps.get(0)), Resp.text(stamps.get(1)), first.names, first.newValues(), negatives);
        }
    }
}
