package dev.tally.store.read;

import dev.tally.redis.ReadCommand;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.read.ShardCounts.RarePage;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Optional;

/**
 * Runs the commands of a {@link ShardRead} at one instant. A transaction costs Redis far less than a script, so the script
 * serves only where that cannot: to pipeline several shards, to read rare series, whose fields depend on an index, and
 * when Redis refuses the transaction, as for a user without MULTI or a slot that has moved.
 */
final class ReadCommandsScript {
    private static final Script SCRIPT = LuaSource.load("read/read-commands.lua");

    /**
     * @param replies one for each command; null where the key has another type
     * @param entitiesRead fewer than were asked for if they have very many rare series
     */
    record Result(List<?> replies, int entitiesRead, List<RarePage> rarePages) {}

    private ReadCommandsScript() {}

    /** If paged, it reads only the first page of an entity's rare series, unless events are named. */
    static List<Result> run(Shards shards, List<ShardRead> reads, List<String> events, boolean paged) {
        ShardRead first = reads.get(0);
        if (reads.size() == 1 && first.hashesWithRareSeries.isEmpty()) {
            Optional<List<?>> replies = shards.readAtOnce(first.wanted.shard(), first.commands);
            if (replies.isPresent()) {
                return List.of(new Result(replies.get(), first.entities.size(), List.of()));
            }
        }
        List<ScriptCall> calls = reads.stream()
                .map(read -> shards.call(read.wanted.shard(), SCRIPT, arguments(read, events, paged)))
                .toList();
        return shards.run(calls).stream().map(ReadCommandsScript::parse).toList();
    }

    private static List<byte[]> arguments(ShardRead read, List<String> events, boolean paged) {
        List<byte[]> arguments = Resp.arguments(read.commands.size());
        for (ReadCommand command : read.commands) {
            arguments.addAll(Resp.arguments(command.kind(), command.arguments().size()));
            arguments.addAll(command.arguments());
        }
        arguments.addAll(Resp.arguments(read.entities.size(), paged && events.isEmpty()));
        if (!read.hashesWithRareSeries.isEmpty()) {
            for (List<String> list : List.of(
                    read.hashesWithRareSeries, events.stream().distinct().toList(), read.entities)) {
                arguments.add(Resp.utf8(list.size()));
                list.forEach(text -> arguments.add(Resp.utf8(text)));
            }
        }
        return arguments;
    }

    private static Result parse(Object reply) {
        ReplyReader result = new ReplyReader(reply);
        return new Result(
                result.list(),
                (int) result.number(),
                result.list().stream().map(ReadRareSeriesScript::parsePage).toList());
    }
}
