package dev.tally.store.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.store.TestStore;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RetentionIT {
    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);

    @AutoClose
    final TestStore store = new TestStore(13);

    @Test
    void monthsBelowTheFloorAreRemovedAndNoLongerWritten() {
        LocalDate firstKept = today.minusMonths(12).withDayOfMonth(1);
        store.add("1", "view", firstKept.minusDays(1), 1);
        store.flush();
        store.sealAll();
        store.add("1", "view", firstKept.minusDays(2), 1);
        store.expected.clear();
        store.add("1", "view", firstKept, 1);
        store.add("1", "view", today, 1);
        store.flush();

        enforce(InstantSource.system());
        store.assertExact();

        store.add("2", "view", firstKept.minusDays(1), 1);
        store.flush();
        store.expected.keySet().removeIf(counter -> counter.startsWith("2 "));
        store.assertExact();
    }

    @Test
    void aWrongClockAndAFarFutureEventTogetherDeleteNothing() {
        store.add("1", "view", today.minusMonths(11), 1);
        store.add("1", "view", today.plusYears(5), 1);
        store.flush();

        enforce(InstantSource.fixed(Instant.now().plus(Duration.ofDays(5 * 366))));

        store.assertExact();
    }

    @Test
    void clocksAloneDeleteNothingWithoutNewerCounts() {
        store.add("1", "view", today.minusYears(5), 1);
        store.flush();

        assertThat(enforce(InstantSource.system()).floor().atDay(1)).isBefore(today.minusYears(5));
        store.assertExact();
    }

    @Test
    void aStalledWorkerRemovesNothingOnceALongerRetentionIsRecorded() {
        store.add("1", "view", today.minusMonths(20), 1);
        store.add("1", "view", today, 1);
        store.flush();
        List<ShardInventory> beforeTheStall = ShardInventory.ofAll(store.shards);

        StoreSettings longer = new StoreSettings("tally", null, null, null, List.of(), 24);
        new Retention(Shards.open(store.redis, longer), InstantSource.system()).enforce(beforeTheStall);
        new Retention(store.shards, InstantSource.system()).enforce(beforeTheStall);
        enforce(InstantSource.system());

        store.assertExact();
    }

    private Retention enforce(InstantSource clock) {
        Retention retention = new Retention(store.shards, clock);
        retention.enforce(ShardInventory.ofAll(store.shards));
        return retention;
    }
}
