package dev.tally.store;

import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Reports each round trip to a {@link Pace}. */
record PacedRunner(ScriptRunner redis, Pace pace) implements ScriptRunner {
    @Override
    public List<Object> run(List<ScriptCall> calls) {
        long start = System.nanoTime();
        List<Object> replies = redis.run(calls);
        pace.afterStep(Duration.ofNanos(System.nanoTime() - start));
        return replies;
    }

    @Override
    public <T> Supplier<T> ahead(Supplier<T> work) {
        return redis.ahead(work);
    }

    @Override
    public List<String> places() {
        return redis.places();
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
