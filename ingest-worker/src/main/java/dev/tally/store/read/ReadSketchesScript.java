package dev.tally.store.read;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads what a shard holds of some entities' visitors at one instant. */
final class ReadSketchesScript {
    private static final Script SCRIPT = LuaSource.load("read/read-sketches.lua");

    /** @param packed for each entity that was read */
    record Month(YearMonth month, List<byte[]> logMembers, List<byte[]> packed) {}

    /**
     * @param migrated if not, the shard has sketches that the months lack
     * @param entitiesRead fewer than were asked for if they have very many visitors
     * @param meta empty unless it was asked for
     */
    record Result(
            boolean migrated,
            int entitiesRead,
            List<Month> months,
            Coverage coverage,
            String ruleHistory,
            Map<String, String> meta) {}

    private ReadSketchesScript() {}

    static ScriptCall call(
            Shards shards, Selection selection, ShardEntities wanted, List<String> logPrefixes, boolean withMeta) {
        List<byte[]> arguments = Resp.arguments(
                shards.layoutText(),
                withMeta,
                KeyNames.number(YearMonth.from(selection.from())),
                KeyNames.number(YearMonth.from(selection.to())),
                logPrefixes.size());
        logPrefixes.forEach(prefix -> arguments.add(Resp.utf8(prefix)));
        wanted.entities().forEach(entity -> arguments.add(Resp.utf8(entity)));
        return shards.call(wanted.shard(), SCRIPT, arguments);
    }

    static Result parse(StoreHandle store, Shards shards, int shard, Object scriptReply) {
        ReplyReader reply = new ReplyReader(scriptReply);
        store.checkLayout(shards, shard, reply.text());
        String state = reply.text();
        if (state.equals("damaged")) {
            throw store.damaged(shard);
        }
        int entitiesRead = (int) reply.number();
        List<Month> months = new ArrayList<>();
        for (Object each : reply.list()) {
            ReplyReader month = new ReplyReader(each);
            months.add(new Month(
                    KeyNames.month((int) month.number()),
                    month.list().stream()
                            .flatMap(members -> Resp.byteStrings(members).stream())
                            .toList(),
                    month.byteStrings()));
        }
        Coverage coverage = ShardRead.coverage(reply.number(), 0, reply.array());
        return new Result(state.equals("whole"), entitiesRead, months, coverage, reply.text(), reply.hash());
    }
}
