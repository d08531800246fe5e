package dev.tally.store.read;

import dev.tally.redis.ReadCommand;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Runs the commands of a {@link ShardRead} at one instant. A transaction costs Redis far less than a script, so the script
 * serves only where that cannot: to pipeline several shards, to read the counters that a list names, and
 * when Redis refuses the transaction, as for a user without MULTI or a slot that has moved.
 */
final class ReadCommandsScript {
    private static final Script SCRIPT = LuaSource.load("read/read-commands.lua");

    /**
     * @param replies one for each command; null where the key has another type
     * @param groupsRead of the lists: fewer than were asked for if they are long
     */
    record Result(List<?> replies, int groupsRead, List<ListReads.Found> lists) {}

    private ReadCommandsScript() {}

    static List<Result> run(Shards shards, List<ShardRead> reads) {
        ShardRead first = reads.get(0);
        if (reads.size() == 1 && first.lists.isEmpty()) {
            Optional<List<?>> replies = shards.readAtOnce(first.wanted.shard(), first.commands);
            if (replies.isPresent()) {
                return List.of(new Result(replies.get(), 0, List.of()));
            }
        }
        Iterator<Object> replies = shards.run(reads.stream()
                        .map(read -> call(shards, read.wanted.shard(), read.commands, read.lists))
                        .toList())
                .iterator();
        return reads.stream().map(read -> parse(replies.next(), read.lists)).toList();
    }

    static Result readLists(Shards shards, int shard, ListReads lists) {
        return parse(shards.run(call(shards, shard, List.of(), lists)), lists);
    }

    private static ScriptCall call(Shards shards, int shard, List<ReadCommand> commands, ListReads lists) {
        List<byte[]> arguments = Resp.arguments(commands.size());
        for (ReadCommand command : commands) {
            arguments.addAll(Resp.arguments(command.kind(), command.arguments().size()));
            arguments.addAll(command.arguments());
        }
        lists.addTo(arguments);
        return shards.call(shard, SCRIPT, arguments);
    }

    private static Result parse(Object reply, ListReads lists) {
        ReplyReader result = new ReplyReader(reply);
        return new Result(result.list(), (int) result.number(), lists.parse(result.list()));
    }
}
