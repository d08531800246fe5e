package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import dev.tally.archive.Archives;
import dev.tally.config.Flags;
import dev.tally.config.Settings;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.redis.Redis;
import dev.tally.redis.ScriptCall;
import dev.tally.schemas.Event;
import dev.tally.store.shard.LuaSource;
import dev.tally.worker.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** A whole worker, with something happening just before one of its calls to Redis. */
class InterruptedWorkerIT {
    private final AtomicBoolean happened = new AtomicBoolean();

    @AutoClose
    final Site site = new Site().set("--shards", "1").createTopic(1).createReplayTopic();

    @AutoClose
    final Jedis raw = Shared.redis().connect();

    @Test
    void aShardThatBecameWholeAgainIsNotWiped() {
        site.send(100);
        site.catchUp();
        String fresh = raw.keys(site.name() + ":*:fresh").iterator().next();
        raw.rename(fresh, fresh + ".lost");

        whileWorking(
                call -> {
                    if (call.script().equals(LuaSource.load("maintenance/remove-shard.lua")) && !happened.get()) {
                        raw.rename(fresh + ".lost", fresh);
                        Archives.trim(site, site.topic());
                        happened.set(true);
                    }
                },
                () -> {
                    site.await(() -> assertThat(happened).isTrue());
                    site.send(100);
                    site.awaitExact();
                });
    }

    @Test
    void sealingGoesOnAfterAnError() {
        site.send(List.of(Event.of("1", "view").withTime(Instant.now().minus(Duration.ofDays(3)))));

        whileWorking(
                call -> {
                    if (Thread.currentThread().getName().equals("tally-maintenance") && !happened.getAndSet(true)) {
                        throw new OutOfMemoryError("thrown by the test");
                    }
                },
                () -> site.await(
                        () -> assertThat(raw.keys(site.name() + ":*:sealed:*")).isNotEmpty()));

        assertThat(happened).isTrue();
        site.assertExact();
    }

    private void whileWorking(Consumer<ScriptCall> beforeEachCall, Runnable test) {
        Settings settings = new Settings(
                new Flags(Map.of(), List.of()),
                Map.of(
                        "TALLY_KAFKA", site.kafka().address(),
                        "TALLY_REDIS", Shared.redis().url(),
                        "TALLY_TOPIC", site.topic(),
                        "TALLY_NAME", site.name(),
                        "TALLY_SHARDS", "1"));
        AtomicBoolean stop = new AtomicBoolean();
        try (Redis redis = new Redis(settings.redis())) {
            Worker worker = new Worker(
                    settings.worker(false, false),
                    new Intercepted(redis, beforeEachCall),
                    new IngestMeters(new MetricRegistry()),
                    stop::get);
            CompletableFuture<Boolean> run =
                    CompletableFuture.supplyAsync(worker::run, task -> new Thread(task).start());
            try {
                test.run();
            } finally {
                stop.set(true);
                run.join();
            }
        }
    }
}
