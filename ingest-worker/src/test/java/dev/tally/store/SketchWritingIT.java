package dev.tally.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.store.format.KeyNames;
import dev.tally.store.maintenance.Retention;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.maintenance.SketchMaintenance;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SketchWritingIT {
    private static final LocalDate DAY = LocalDate.of(2027, 1, 2);

    @AutoClose
    final SketchStore store = new SketchStore();

    @Test
    void everySketchHasTheRegistersThatRedisWouldMakeOfTheIds() {
        Random random = new Random(1);
        for (int i = 0; i < 60_000; i++) {
            String entity =
                    List.of("hot", "a\tb\n{é}😀", "e" + random.nextInt(50)).get(Math.max(0, random.nextInt(9) - 6));
            store.visit(
                    entity,
                    DAY.minusDays(random.nextInt(3)),
                    entity.endsWith("7"),
                    "visitor " + random.nextInt(30_000));
            if (i % 25_000 == 0) {
                store.counts.flush();
            }
        }
        store.counts.flush();
        store.assertExact();
        store.counts.assertExact();
    }

    @Test
    void withoutVisitorsNoCommandOrKeyIsSpentOnThem() {
        store.counts.add("1", "view", DAY, 1);
        store.counts.flush();
        new Retention(store.shards, InstantSource.system()).enforce(ShardInventory.ofAll(store.shards));
        store.upkeep();
        assertThat(store.counts.raw.keys("*uv*")).isEmpty();
        assertThat(store.counts.raw.hkeys(store.shards.key(0, KeyNames.META)))
                .noneMatch(field -> field.startsWith("uv"));
        assertThat(store.counts.raw.info("commandstats")).doesNotContain("cmdstat_pf", "cmdstat_z");
    }

    @Test
    void aLeftOverSketchIsNotAddedTo() {
        store.counts.raw.pfadd(store.januaryKey("e0"), "stranger".getBytes(UTF_8));
        store.visitEach(3, DAY);
        store.assertExact();
    }

    @Test
    void theSketchesOfAShardThatLostItsMetaAreSweptAndNotAddedTo() {
        store.visitEach(2_500, DAY);
        StoreKeys.metaKeys(store.shards).forEach(store.counts.raw::del);
        store.expected.asMap().clear();
        store.counts.create();
        store.visitEach(3, DAY.plusDays(1));
        store.upkeep();
        store.assertExact();
    }

    @Test
    void theSketchesOfAnIndexWhoseLossWasAcceptedAreFoundAndNotAddedTo() {
        store.visitEach(2_500, DAY);
        store.shards.all().forEach(shard -> store.counts.raw.del(store.shards.key(shard, "uv:202701:0")));
        store.expected.asMap().clear();
        ShardInventory.ofAll(store.shards).forEach(inventory -> ShardRepairs.acceptLostKeys(store.shards, inventory));
        store.visitEach(30, DAY.plusDays(1));
        store.visitEach(30, DAY.minusMonths(1));

        store.counts.raw.aclSetUser("default", "-scan");
        store.upkeep();
        assertThat(store.counts.raw.dbSize()).as("without the right").isGreaterThan(2_500);
        store.counts.raw.aclSetUser("default", "+scan");
        store.upkeep();
        store.assertExact();
        assertThat(ShardInventory.ofAll(store.shards)).noneMatch(ShardInventory::hasDiscards);
    }

    @Test
    void aWipedShardLeavesNoKey() {
        store.visitEach(2_500, DAY);
        store.visitEach(10, DAY.minusMonths(1));
        ShardRepairs.wipe(store.shards, ShardState.ofAll(store.shards), List.of());
        store.upkeep();
        assertThat(store.counts.raw.dbSize()).isZero();
    }

    @Test
    void aShardThatIsRecountedBeforeTheSweepKeepsItsNewSketches() {
        store.visitEach(20, DAY);
        ShardRepairs.wipe(store.shards, ShardState.ofAll(store.shards), List.of());
        store.counts.create();
        store.visitEach(20, DAY);
        store.upkeep();
        store.assertExact();
    }

    @Test
    void aStepThatMissesASketchCountsNothingAndMarksTheShardDamaged() {
        store.visitEach(1, DAY);
        store.counts.raw.del(store.januaryKey("e0"));
        store.visit("e0", DAY.plusDays(1), false, "next");

        assertThat(store.counts.tryFlush(null).refused()).isOne();
        assertThat(store.missingKeys()).containsExactly("uvlost:202701");
        assertThat(store.counts.raw.keys("*live:20270103")).isEmpty();
    }

    @Test
    void thePatrolFindsALostSketchThatNoStepTouchesAndItsLossCanBeAccepted() {
        store.visitEach(2_500, DAY);
        store.counts.raw.del(store.januaryKey("e999"));
        SketchMaintenance upkeep = new SketchMaintenance(store.shards);
        upkeep.pass(ShardInventory.ofAll(store.shards), () -> false);
        assertThat(store.missingKeys()).as("after one bounded step").isEmpty();
        upkeep.pass(ShardInventory.ofAll(store.shards), () -> false);
        assertThat(store.missingKeys()).containsExactly("uvlost:202701");

        ShardInventory.ofAll(store.shards).forEach(inventory -> ShardRepairs.acceptLostKeys(store.shards, inventory));
        store.visitEach(2_500, DAY);
        store.assertExact();
        assertThat(ShardState.ofAll(store.shards)).anyMatch(ShardState::hasAcceptedLoss);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aForeignValueStopsTheStepBeforeItsFirstWrite(boolean indexed) {
        store.visitEach(indexed ? 1 : 0, DAY);
        store.counts.raw.set(store.januaryKey("e0"), "not a sketch".getBytes(UTF_8));
        store.visit("e0", DAY.plusDays(1), false, "next");
        assertThatThrownBy(store.counts::flush).hasMessageContaining("FOREIGN");
        assertThat(store.counts.raw.keys("*live:20270103")).isEmpty();
    }

    @Test
    void visitorsExpireAfterThirteenMonthsAndLateOnesAreDroppedWhileCountsStay() {
        LocalDate now = LocalDate.of(2021, 1, 15);
        store.visitEach(2_500, now.minusMonths(13));
        store.visitEach(5, now.minusMonths(12));
        store.visitEach(5, now);
        new Retention(store.shards, InstantSource.fixed(Instant.parse("2021-01-15T00:00:00Z")))
                .enforce(ShardInventory.ofAll(store.shards));
        store.upkeep();
        store.visitEach(5, now.minusMonths(14));

        store.expected.asMap().keySet().removeIf(subject -> subject.period().startsWith("2019"));
        store.assertExact();
        store.counts.assertExact();
        assertThat(store.counts.raw.keys("*uv:2019*")).isEmpty();
    }
}
