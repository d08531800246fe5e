package dev.tally.store.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.store.Intercepted;
import dev.tally.store.SketchStore;
import dev.tally.store.dump.ShardCopier;
import dev.tally.store.dump.ShardDump;
import dev.tally.store.dump.ShardInstaller;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.ShardTransaction;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Shard 0 is written as format 2 had it, by Redis's own PFADD, with more sketches than one step takes. */
class FormatMigrationIT {
    private static final String INDEX = "uv:202701:3";
    private static final int CALLS = 8;

    @AutoClose
    final SketchStore store = new SketchStore();

    private final Jedis raw = store.counts.raw;
    private final String meta = store.shards.key(0, "meta");
    private final List<String> entities = IntStream.range(0, 200)
            .mapToObj(i -> "e" + i)
            .filter(id -> store.shards.layout().sharding().shardOf(id) == 0)
            .limit(35)
            .toList();

    private final Map<String, byte[]> format2 = new HashMap<>();

    @BeforeEach
    void writeFormat2() {
        for (String entity : entities) {
            for (int day = 1; day <= 31; day++) {
                LocalDate date = LocalDate.of(2027, 1, day);
                String[] ids = IntStream.range(0, entity.equals(entities.get(0)) && day == 1 ? 5_000 : 1 + day % 3)
                        .mapToObj(i -> entity + date + i)
                        .toArray(String[]::new);
                addSketch(
                        INDEX, entity + "\u00ffentity\tview\t" + date.toString().substring(8), ids);
                for (String id : ids) {
                    store.expected.add("entity", entity, "view", date, true, id);
                }
            }
        }
        store.expected.asMap().keySet().removeIf(subject -> subject.entity().isEmpty());
        addSketch("uv:202701:2", "discarded\u00ffentity\tview\t00", "someone");
        addSketch("uv:201901:0", "expired\u00ffentity\tview\t00", "someone");
        raw.hset(
                meta,
                Map.of(
                        "layout",
                        "2 2 Z day",
                        "keys",
                        "fresh uv:201901:0 " + INDEX,
                        "uvDiscards",
                        "uv:202701:2=0",
                        "uvFloor",
                        "202001"));
        raw.keys("*".getBytes(UTF_8)).forEach(key -> format2.put(new String(key, ISO_8859_1), raw.dump(key)));
    }

    private void addSketch(String index, String member, String... ids) {
        byte[][] elements = List.of(ids).stream().map(id -> id.getBytes(UTF_8)).toArray(byte[][]::new);
        raw.pfadd(key(index + ":" + member), elements);
        raw.zadd(key(index), 0, member.getBytes(ISO_8859_1));
    }

    private byte[] key(String name) {
        return store.shards.key(0, name).getBytes(ISO_8859_1);
    }

    private void rollBack() {
        raw.flushAll();
        format2.forEach((key, dump) -> raw.restore(key.getBytes(ISO_8859_1), 0, dump));
    }

    private void migrate(int call, Runnable beforeThatCall) {
        AtomicInteger left = new AtomicInteger(call);
        Intercepted redis = new Intercepted(store.counts.redis, each -> {
            if (left.decrementAndGet() == 0) {
                beforeThatCall.run();
            }
        });
        FormatMigration.run(new Shards(redis, store.shards.settings(), store.shards.layout()));
        assertThat(left).hasValueLessThanOrEqualTo(0);
    }

    @Test
    void aShardThatIsCutAtAnyStepRefusesReadersAndClaimsUntilItIsWhole() {
        String last = entities.get(entities.size() - 1);
        for (int call = 1; call <= CALLS; call++) {
            rollBack();
            int cutAt = call;
            assertThatThrownBy(() -> migrate(cutAt, () -> {
                        throw new IllegalStateException("cut");
                    }))
                    .hasMessage("cut");

            assertThatThrownBy(() -> store.estimate(last)).hasMessageContaining("a running worker migrates");
            assertThat(ShardTransaction.applyAll(store.shards, List.of(new ShardTransaction(store.shards, 0))))
                    .isOne();

            FormatMigration.run(store.shards);
            assertMigrated();
        }
        assertThat(store.estimate(last))
                .isEqualTo(store.expected.estimate(subject -> subject.entity().equals(last)));
    }

    @Test
    void aRollbackOrAnotherWorkerMayComeBetweenAnyTwoSteps() {
        for (int call = 3; call <= CALLS; call++) {
            for (Runnable meanwhile : List.<Runnable>of(this::rollBack, () -> FormatMigration.run(store.shards))) {
                rollBack();
                migrate(call, meanwhile);
                assertMigrated();
            }
        }
    }

    private void assertMigrated() {
        store.assertExact();
        assertThat(store.missingKeys()).isEmpty();
        assertThat(raw.hgetAll(meta)).containsEntry("layout", "3 2 Z day").doesNotContainKey("uvDiscards");
    }

    @Test
    void aLostSketchLeavesTheShardDamaged() {
        raw.del(key(INDEX + ":" + entities.get(1) + "\u00ffentity\tview\t07"));

        FormatMigration.run(store.shards);

        assertThat(store.missingKeys()).containsExactly("visitorslost:202701");
        assertThatThrownBy(() -> store.estimate(entities.get(1))).hasMessageContaining("damaged");
    }

    @Test
    void aRestoreOverAShardOfFormat2LeavesNoneOfItsKeys() {
        FormatMigration.run(store.shards);
        ShardDump dump = ShardCopier.copy(store.shards, 0);
        rollBack();

        ShardInstaller installer =
                new ShardInstaller(store.counts.redis, store.shards.settings(), dump, Instant.now(), true);
        installer.removeMismatchedShards();
        installer.install(0, dump);

        assertMigrated();
    }
}
