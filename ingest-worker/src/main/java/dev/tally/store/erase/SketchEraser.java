package dev.tally.store.erase;

import dev.tally.event.ErasureFilter;
import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedSketches;
import dev.tally.store.format.VisitLog;
import dev.tally.store.seal.VisitSealer;
import dev.tally.store.shard.Shards;
import java.nio.ByteBuffer;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Finds the erased visitors in one key of a month. The whole site's sketches name no entity, and stay as they are. */
record SketchEraser(ErasureFilter erasures, String key) {
    private static final Script RANGE = Script.command("ZRANGEBYLEX");
    private static final int MEMBERS_A_CALL = 1_000;

    /** Moves the log to the packed sketches if it has erased visits, and says whether it had. */
    boolean sealErasedVisits(Shards shards, int shard, BooleanSupplier stopping) {
        byte[] from = Resp.utf8("-");
        while (!stopping.getAsBoolean()) {
            List<byte[]> arguments = Resp.arguments("+", "LIMIT", 0, MEMBERS_A_CALL);
            arguments.add(0, from);
            List<byte[]> members = Resp.byteStrings(shards.run(new ScriptCall(
                    shards.deploymentOf(shard), RANGE, List.of(shards.key(shard, key)), () -> arguments)));
            if (members.stream().anyMatch(this::hasErasedVisit)) {
                VisitSealer.seal(shards, shard, KeyNames.monthOf(key), stopping);
                return true;
            } else if (members.size() < MEMBERS_A_CALL) {
                break;
            }
            from = ByteBuffer.allocate(1 + members.get(MEMBERS_A_CALL - 1).length)
                    .put((byte) '(')
                    .put(members.get(MEMBERS_A_CALL - 1))
                    .array();
        }
        return false;
    }

    private boolean hasErasedVisit(byte[] member) {
        Map<String, PackedSketches> suspects = new HashMap<>();
        VisitLog.read(
                member,
                entity -> erasures.mayCover(entity)
                        ? suspects.computeIfAbsent(entity, unused -> new PackedSketches())
                        : null);
        return suspects.entrySet().stream().anyMatch(each -> removeErased(each.getKey(), each.getValue()));
    }

    void erase(byte[] field, byte[] value, ErasureStep step) {
        String entity = Resp.text(field);
        if (erasures.mayCover(entity)) {
            PackedSketches sketches = new PackedSketches().merge(value);
            if (removeErased(entity, sketches)) {
                step.replace(key, field, value, sketches.toBytes());
            }
        }
    }

    private boolean removeErased(String entity, PackedSketches sketches) {
        YearMonth month = KeyNames.monthOf(key);
        List<PackedSketches.Key> erased = sketches.keys().stream()
                .filter(sketch -> erasures.covers(
                        entity, Series.parse(sketch.series()).kind(), month.atDay(Math.max(1, sketch.day()))))
                .toList();
        erased.forEach(sketches::remove);
        return !erased.isEmpty();
    }
}
