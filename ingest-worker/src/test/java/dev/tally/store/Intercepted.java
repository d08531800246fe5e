package dev.tally.store;

import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import java.util.List;
import java.util.function.Consumer;

/** Shows the first call of each run to an action, before any is sent. */
public record Intercepted(ScriptRunner redis, Consumer<ScriptCall> action) implements ScriptRunner {
    @Override
    public List<String> deployments() {
        return redis.deployments();
    }

    @Override
    public boolean ranged() {
        return redis.ranged();
    }

    @Override
    public List<Object> run(List<ScriptCall> calls) {
        calls.stream().findFirst().ifPresent(action);
        return redis.run(calls);
    }

    @Override
    public List<ServerInfo> primaries() {
        return redis.primaries();
    }
}
