package dev.tally.store.read;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Reads one bounded page of a shard's sketches. */
final class ReadSketchesScript {
    private static final Script SCRIPT = LuaSource.load("read/read-sketches.lua");

    /** What is left to read of a shard. The position is a month and an index member, within the first entity's. */
    record Cursor(ShardEntities remaining, List<byte[]> position) {
        Cursor(ShardEntities all) {
            this(all, Resp.arguments("", ""));
        }
    }

    /**
     * @param sketches empty for one that is missing or unreadable
     * @param meta empty unless the whole shard is being read
     */
    record Result(
            List<String> finishedEntities,
            Cursor next,
            Map<SketchName, Optional<Sketch>> sketches,
            Coverage coverage,
            String ruleHistory,
            Map<String, String> meta) {}

    private ReadSketchesScript() {}

    static ScriptCall call(Shards shards, Selection selection, Cursor cursor, boolean wholeShard) {
        List<byte[]> arguments = Resp.arguments(
                shards.layoutText(),
                wholeShard ? "shard" : "entities",
                KeyNames.number(selection.from()),
                KeyNames.number(selection.to()),
                selection.to().lengthOfMonth(),
                Objects.requireNonNullElse(selection.kind(), ""),
                selection.events().size());
        selection.events().forEach(event -> arguments.add(Resp.utf8(event)));
        arguments.addAll(cursor.position);
        cursor.remaining.entities().stream()
                .limit(CounterReader.ENTITIES_PER_CALL)
                .forEach(entity -> arguments.add(Resp.utf8(entity)));
        return shards.call(cursor.remaining.shard(), SCRIPT, arguments);
    }

    static Result parse(StoreHandle store, Shards shards, Cursor cursor, Object scriptReply) {
        ReplyReader reply = new ReplyReader(scriptReply);
        ShardEntities asked = cursor.remaining;
        store.checkLayout(shards, asked.shard(), reply.text());
        if (reply.number() == 0) {
            throw store.damaged(asked.shard());
        }
        int finished = (int) reply.number();
        Cursor next = new Cursor(asked.skip(finished), List.of(reply.bytes(), reply.bytes()));
        Map<SketchName, Optional<Sketch>> sketches = new LinkedHashMap<>();
        for (ReplyReader found = reply.array(); found.hasNext(); ) {
            sketches.put(
                    SketchName.parse(KeyNames.month((int) found.number()), found.bytes()),
                    Sketch.decode(found.bytes()));
        }
        Coverage coverage = ShardRead.coverage(reply.number(), 0, reply.array());
        return new Result(asked.entities().subList(0, finished), next, sketches, coverage, reply.text(), reply.hash());
    }
}
