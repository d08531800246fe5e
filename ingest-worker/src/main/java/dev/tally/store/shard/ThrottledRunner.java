package dev.tally.store.shard;

import dev.tally.redis.ReadCommand;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Reports each round trip to a {@link ScanThrottle}. */
record ThrottledRunner(ScriptRunner redis, ScanThrottle throttle) implements ScriptRunner {
    @Override
    public List<Object> run(List<ScriptCall> calls) {
        long start = System.nanoTime();
        List<Object> replies = redis.run(calls);
        throttle.afterStep(Duration.ofNanos(System.nanoTime() - start));
        return replies;
    }

    @Override
    public Optional<List<?>> readAtOnce(int deployment, String key, List<ReadCommand> commands) {
        long start = System.nanoTime();
        Optional<List<?>> replies = redis.readAtOnce(deployment, key, commands);
        throttle.afterStep(Duration.ofNanos(System.nanoTime() - start));
        return replies;
    }

    @Override
    public <T> Supplier<T> runAsync(Supplier<T> work) {
        return redis.runAsync(work);
    }

    @Override
    public List<String> deployments() {
        return redis.deployments();
    }

    @Override
    public boolean ranged() {
        return redis.ranged();
    }

    @Override
    public List<ServerInfo> primaries() {
        return redis.primaries();
    }
}
