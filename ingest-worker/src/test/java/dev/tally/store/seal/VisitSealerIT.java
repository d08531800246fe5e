package dev.tally.store.seal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.store.Intercepted;
import dev.tally.store.SketchStore;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class VisitSealerIT {
    private static final LocalDate DAY = LocalDate.of(2027, 1, 2);

    @AutoClose
    final SketchStore store = new SketchStore();

    private final Jedis raw = store.counts.raw;
    private final Map<String, byte[]> saved = new HashMap<>();
    private boolean rolledBack;

    @Test
    void visitsStayInTheLogIfARollbackUndoesTheOtherSealerThatHadPackedThem() {
        store.visitEach(50, DAY);
        Intercepted servers = new Intercepted(store.counts.redis, call -> {
            if (saved.isEmpty() && call.script().source().contains("ENTITIES_AT_ONCE")) {
                raw.keys("*").forEach(key -> saved.put(key, raw.dump(key)));
                store.seal();
            } else if (!saved.isEmpty() && !rolledBack) {
                raw.flushAll();
                saved.forEach((key, value) -> raw.restore(key.getBytes(UTF_8), 0, value));
                rolledBack = true;
            }
        });

        VisitSealer.seal(
                new Shards(servers, store.shards.settings(), store.shards.layout()),
                0,
                YearMonth.from(DAY),
                () -> false);

        assertThat(rolledBack).isTrue();
        store.assertExact();
        store.seal();
        assertThat(raw.keys("*visits:*")).isEmpty();
        store.assertExact();
    }
}
