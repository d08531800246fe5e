package dev.tally.store.erase;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.ErasureFilter;
import dev.tally.event.Erasures;
import dev.tally.store.Intercepted;
import dev.tally.store.TestStore;
import dev.tally.store.shard.Shards;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A hash's series names change before each of a purge's calls in turn. */
class PurgeRacesIT {
    private static final LocalDate DAY = LocalDate.of(2024, 2, 2);
    private static final String ERASED = "erased";
    private static final Erasures ERASURES = Erasures.of(List.of(ERASED), null, Instant.parse("2024-06-01T00:00:00Z"));

    @AutoClose
    final TestStore store = new TestStore(null);

    private final int shard = store.shards.layout().sharding().shardOf(ERASED);
    private final String kept = IntStream.range(0, 100)
            .mapToObj(n -> "kept" + n)
            .filter(entity -> store.shards.layout().sharding().shardOf(entity) == shard)
            .findFirst()
            .orElseThrow();

    @Test
    void aSealerNamesANewSeries() {
        beforeEachCall(() -> {
            fill(kept);
            return store::sealAll;
        });
    }

    @Test
    void theShardGoesBackToFewerNames() {
        beforeEachCall(() -> {
            fill(ERASED);
            Runnable rollBack = snapshot();
            store.sealAll();
            return rollBack;
        });
    }

    /** @param setUp fills the store, and returns what comes between */
    private void beforeEachCall(Supplier<Runnable> setUp) {
        AtomicInteger calls = new AtomicInteger();
        int turn = 0;
        do {
            int at = turn++;
            store.raw.flushAll();
            store.expected.clear();
            store.create();
            Runnable between = setUp.get();
            calls.set(0);
            Intercepted redis = new Intercepted(store.redis, call -> {
                if (calls.getAndIncrement() == at) {
                    between.run();
                }
            });
            Shards racing = new Shards(redis, store.shards.settings(), store.shards.layout());

            assertThat(new ShardPurge(racing, shard, new ErasureFilter(ERASURES, ZoneOffset.UTC), () -> false).run())
                    .isTrue();

            assertOnlyKeptCounts();
        } while (turn < calls.get());
    }

    private void assertOnlyKeptCounts() {
        store.expected.keySet().removeIf(counter -> counter.startsWith(ERASED));
        Map<String, BigInteger> own = new TreeMap<>(store.expected);
        own.keySet().removeIf(counter -> counter.contains("="));
        assertThat(store.collect(visitor -> store.reader.scan(TestStore.ALL, visitor)))
                .isEqualTo(own);
        assertThat(store.collect(visitor -> store.reader.readTotals(TestStore.ALL, visitor))
                        .values())
                .containsExactlyElementsOf(own.values());
        assertThat(store.raw.keys("*sealed*"))
                .anyMatch(key -> key.contains("pages"))
                .allSatisfy(key -> assertThat(store.raw.hkeys(key)).noneMatch(field -> field.contains(ERASED)));
    }

    /** Leaves sealed views of both entities, and live clicks of one, to be purged. */
    private void fill(String clicked) {
        flush(ERASED, "view");
        flush(kept, "view");
        store.sealAll();
        flush(clicked, "click");
        new RecordedErasures(store.shards).record(ERASURES, true);
    }

    private void flush(String entity, String event) {
        store.add(entity, event, DAY, event.length());
        store.addValue(entity, event, "country", "NL", DAY, 1);
        store.flush();
    }

    private Runnable snapshot() {
        Map<String, byte[]> dumps = new HashMap<>();
        store.raw.keys("*").forEach(key -> dumps.put(key, store.raw.dump(key)));
        return () -> {
            store.raw.flushAll();
            dumps.forEach((key, dump) -> store.raw.restore(key, 0, dump));
        };
    }
}
