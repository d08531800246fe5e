package dev.tally.store.shard;

import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import java.util.List;

/**
 * What a sealed hash held of some entities.
 *
 * @param stamp changes whenever the hash does
 * @param values its series names, then each entity's packed month; empty if there is no such hash
 */
public record SealedValues(String stamp, List<?> values) {
    /** Past {@code mostBytes} the reply has no values, and a stamp that no step accepts. */
    public static ScriptCall fetch(Shards shards, int shard, String sealed, List<byte[]> entities, long mostBytes) {
        List<byte[]> question = Resp.arguments(sealed, mostBytes);
        question.addAll(entities);
        return shards.call(shard, FetchSealedScript.SCRIPT, question);
    }

    public static SealedValues parse(Object reply) {
        List<?> parts = Resp.list(reply);
        return new SealedValues(Resp.text(parts.get(0)), Resp.list(parts.get(1)));
    }

    /** False if the hash is lost or its values too large, and so they were left out. */
    public boolean isWhole() {
        return !stamp.equals("lost") && !isLarge();
    }

    public boolean isLarge() {
        return stamp.equals("large");
    }

    public String names() {
        return values.isEmpty() ? "" : Resp.text(values.get(0));
    }

    /** By the entity's place in the question. Empty if it has no counts. */
    public byte[] packed(int entity) {
        return Resp.bytes(values.isEmpty() ? null : values.get(1 + entity));
    }
}
