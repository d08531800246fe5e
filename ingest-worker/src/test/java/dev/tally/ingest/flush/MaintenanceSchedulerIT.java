package dev.tally.ingest.flush;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.store.TestStore;
import dev.tally.store.write.FlushOutcome;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MaintenanceSchedulerIT {
    private static final LocalDate TODAY = LocalDate.of(2026, 6, 15);
    private static final int BACKLOG_LIMIT = 10_000;

    @AutoClose
    final TestStore store = new TestStore(null);

    private Instant now = Instant.parse("2026-06-15T12:00:00Z");
    private final MaintenanceScheduler maintenance = new MaintenanceScheduler(store.shards, () -> now, BACKLOG_LIMIT);

    @Test
    void aBackfillNeverLetsTheLiveTierGrowPastItsLimitAndOneBatch() {
        Random random = new Random(1);
        for (int flush = 0; flush < 20; flush++) {
            for (int i = 0; i < 2_000; i++) {
                store.add("id" + random.nextInt(5_000), "view", TODAY.minusDays(1 + random.nextInt(40)), 1);
            }
            flush();
            assertThat(liveFields()).isLessThan(BACKLOG_LIMIT + 2_500);
        }
        store.assertExact();
    }

    @Test
    void aDayIsSealedOnceItIsOverAndALateEventSoonAfterItComes() {
        store.add("1", "view", TODAY, 1);
        flush();
        tickAt("2026-06-15T23:59:00Z");
        assertThat(liveFields()).isPositive();

        tickAt("2026-06-16T00:15:00Z");
        assertThat(liveFields()).isZero();

        store.add("1", "view", TODAY, 1);
        flush();
        tickAt("2026-06-16T00:15:02Z");
        assertThat(liveFields()).isZero();
        store.assertExact();
    }

    @Test
    void sumsThatAFlushHasSealedAreNoBacklog() {
        store.add("1", "view", TODAY.minusDays(2), 1);
        store.add("2", "view", TODAY.minusDays(2), 1);
        store.add("2", "view", TODAY.minusDays(1), 1);

        FlushOutcome outcome =
                store.tryFlush(maintenance.backfilled(store.batch, 0).orElseThrow());
        maintenance.afterFlush(store.batch, outcome.sealed());

        assertThat(maintenance.backlog()).isOne();
    }

    private void tickAt(String time) {
        now = Instant.parse(time);
        maintenance.tick();
    }

    private void flush() {
        maintenance.beforeFlush(store.batch);
        maintenance.afterFlush(store.batch, 0);
        store.flush();
    }

    private long liveFields() {
        return store.raw.keys("*:live:*").stream().mapToLong(store.raw::hlen).sum();
    }
}
