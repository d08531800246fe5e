package dev.tally.redis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.args.RawableFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** One connection, used by one thread at a time. */
final class RedisConnection {
    private final Connection connection;
    private final Set<String> sentScripts = new HashSet<>();
    private volatile long progressNanos = System.nanoTime();

    RedisConnection(Connection connection) {
        this.connection = connection;
    }

    /** An error reply comes back as an exception object in its call's place. */
    List<Object> pipeline(List<ScriptCall> calls) {
        for (ScriptCall call : calls) {
            connection.sendCommand(command(call));
            noteProgress();
        }
        List<Object> replies = new ArrayList<>(calls.size());
        while (replies.size() < calls.size()) {
            Object reply = connection.getMany(1).get(0);
            if (reply instanceof JedisNoScriptException) {
                sentScripts.clear();
            }
            replies.add(reply);
            noteProgress();
        }
        return replies;
    }

    /** The replies to MULTI, to each lookup as it is queued, and to EXEC, which always ends the transaction. */
    List<Object> transact(List<ReadCommand> lookups) {
        connection.sendCommand(new CommandArguments(Command.MULTI));
        for (ReadCommand lookup : lookups) {
            CommandArguments command =
                    new CommandArguments(Command.valueOf(lookup.kind().name()));
            for (byte[] argument : lookup.arguments()) {
                command.add(RawableFactory.from(argument));
            }
            connection.sendCommand(command);
        }
        connection.sendCommand(new CommandArguments(Command.EXEC));
        return connection.getMany(lookups.size() + 2);
    }

    Object ask(CommandArguments command) {
        return connection.executeCommand(command);
    }

    private CommandArguments command(ScriptCall call) {
        Script script = call.script();
        CommandArguments command = script.digest().isEmpty()
                ? new CommandArguments(Command.valueOf(script.source()))
                : evaluation(script).add(call.keys().size());
        if (!script.equals(Script.TIME)) {
            call.keys().forEach(command::add);
        }
        for (byte[] argument : call.arguments().get()) {
            Rawable raw = RawableFactory.from(argument);
            command.add(raw);
        }
        return command;
    }

    // Sending the source once on each connection loads it without SCRIPT rights or a round trip.
    private CommandArguments evaluation(Script script) {
        return sentScripts.add(script.digest())
                ? new CommandArguments(Command.EVAL).add(script.source())
                : new CommandArguments(Command.EVALSHA).add(script.digest());
    }

    void noteProgress() {
        progressNanos = System.nanoTime();
    }

    long stalledNanos() {
        return System.nanoTime() - progressNanos;
    }

    /** Safe from any thread; a blocked read or write then fails. */
    void disconnect() {
        try {
            connection.forceDisconnect();
        } catch (IOException | JedisConnectionException alreadyBroken) {
            // Nothing is left to release.
        }
    }
}
