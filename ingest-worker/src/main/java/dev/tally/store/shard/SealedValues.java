package dev.tally.store.shard;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import java.util.List;

/**
 * What a sealed hash held of some entities.
 *
 * @param stamp changes whenever the hash does
 * @param values its series names, then each entity's packed month; empty if there is no such hash
 */
public record SealedValues(String stamp, List<?> values) {
    private static final Script SCRIPT = LuaSource.load("shard/fetch-sealed.lua");

    /** Past {@code maxBytes} the reply has no values, and a stamp that no transaction accepts. */
    public static ScriptCall fetch(Shards shards, int shard, String sealed, List<byte[]> entities, long maxBytes) {
        List<byte[]> arguments = Resp.arguments(sealed, maxBytes);
        arguments.addAll(entities);
        return shards.call(shard, SCRIPT, arguments);
    }

    public static SealedValues parse(Object reply) {
        ReplyReader parts = new ReplyReader(reply);
        return new SealedValues(parts.text(), parts.list());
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

    /** By the entity's index in the request. Empty if it has no counts. */
    public byte[] packed(int entity) {
        return Resp.bytes(values.isEmpty() ? null : values.get(1 + entity));
    }
}
