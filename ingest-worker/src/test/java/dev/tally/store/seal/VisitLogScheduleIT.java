package dev.tally.store.seal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.store.SketchStore;
import dev.tally.store.shard.ShardInventory;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class VisitLogScheduleIT {
    private static final LocalDate TODAY = LocalDate.of(2027, 1, 2);

    @AutoClose
    final SketchStore store = new SketchStore();

    private Instant now = Instant.parse("2027-01-02T12:00:00Z");
    private final VisitLogSchedule schedule = new VisitLogSchedule(store.shards, () -> now, () -> false);

    @Test
    void aFinishedMonthIsSealedAtOnceAndThisOneAfterTenMinutes() {
        store.visitEach(50, TODAY);
        store.visitEach(50, TODAY.minusMonths(1));

        assertThat(logsAfterAPass()).containsExactly("visits:202701", "visits:202701");
        now = now.plusSeconds(601);
        assertThat(logsAfterAPass()).isEmpty();
        store.visitEach(60, TODAY);
        assertThat(logsAfterAPass()).hasSize(2);
        store.assertExact();
    }

    private List<String> logsAfterAPass() {
        schedule.sealDue(ShardInventory.ofAll(store.shards), day -> day != TODAY.toEpochDay());
        return ShardInventory.ofAll(store.shards).stream()
                .flatMap(inventory -> inventory.sizes().keySet().stream())
                .filter(name -> name.startsWith("visits:"))
                .toList();
    }
}
