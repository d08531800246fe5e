package dev.tally.store;

import dev.tally.redis.ScriptCall;
import java.util.List;

/**
 * What a sealed hash held of some entities.
 *
 * @param stamp changes whenever the hash does
 * @param values its series names, then each entity's packed month; empty if there is no such hash
 */
record HeldMonth(String stamp, List<?> values) {
    /** Past {@code mostBytes} the reply has no values, and a stamp that no step accepts. */
    static ScriptCall fetch(Shards shards, int shard, String sealed, List<byte[]> entities, long mostBytes) {
        List<byte[]> question = Wire.arguments(sealed, mostBytes);
        question.addAll(entities);
        return shards.call(shard, Scripts.FETCH, question);
    }

    static HeldMonth parse(Object reply) {
        List<?> parts = Wire.list(reply);
        return new HeldMonth(Wire.text(parts.get(0)), Wire.list(parts.get(1)));
    }

    /** False if the hash is lost or its values too large, and so they were left out. */
    boolean isWhole() {
        return !stamp.equals("lost") && !isLarge();
    }

    boolean isLarge() {
        return stamp.equals("large");
    }

    String names() {
        return values.isEmpty() ? "" : Wire.text(values.get(0));
    }

    /** By the entity's place in the question. Empty if it has no counts. */
    byte[] packed(int entity) {
        return Wire.bytes(values.isEmpty() ? null : values.get(1 + entity));
    }
}
