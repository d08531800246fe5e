package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.store.format.KeyNames;
import dev.tally.store.maintenance.Retention;
import dev.tally.store.maintenance.ShardRepairs;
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
            // Flushes of every length of prefix, some of them sealed.
            if (List.of(30, 500, 2_500, 25_000, 25_040, 25_600, 28_000).contains(i)) {
                store.counts.flush();
            }
            if (i == 25_000) {
                store.seal();
            }
        }
        store.counts.flush();
        assertReadable();
        store.seal();
        assertThat(store.counts.raw.keys("*visits:*")).isEmpty();
        assertReadable();
        store.counts.assertExact();
    }

    @Test
    void withoutVisitorsNoCommandOrKeyIsSpentOnThem() {
        store.counts.add("1", "view", DAY, 1);
        store.counts.flush();
        new Retention(store.shards, InstantSource.system()).enforce(ShardInventory.ofAll(store.shards));
        store.seal();
        assertThat(store.counts.raw.keys("*visit*")).isEmpty();
        assertThat(store.counts.raw.hkeys(store.shards.key(0, KeyNames.META)))
                .noneMatch(field -> field.startsWith("uv"));
        assertThat(store.counts.raw.info("commandstats")).doesNotContain("cmdstat_pf", "cmdstat_z");
    }

    private void assertReadable() {
        store.assertExact();
        for (String entity : List.of("", "hot", "a\tb\n{é}😀", "e7", "e8", "unknown")) {
            assertThat(store.estimate(entity))
                    .isEqualTo(
                            store.expected.estimate(subject -> subject.entity().equals(entity)));
        }
    }

    @Test
    void aUsualFlushSpendsTwoCommandsOnVisitorsAndRepeatsNothingOfTheSite() {
        store.visitEach(100, DAY);
        store.seal();
        store.visitEach(100, DAY);
        store.counts.raw.configResetStat();
        store.visitEach(100, DAY);
        assertThat(store.counts.raw.info("commandstats"))
                .contains("cmdstat_zadd:calls=2,", "cmdstat_zcard:calls=2,")
                .doesNotContain("cmdstat_type");
        assertThat(store.counts.raw.zlexcount(store.shards.key(0, "visits:202701"), "[s", "(t"))
                .isZero();
        store.assertExact();
    }

    @Test
    void aReaderOfOneEntitySkipsNearlyAllOfABacklogsLog() {
        store.visitEach(40_000, DAY);
        store.estimate("e2");
        long before = bytesSent();
        assertThat(store.estimate("e1")).isOne();
        assertThat(bytesSent() - before).as("of a log of 400 KB").isLessThan(8_000);
    }

    private long bytesSent() {
        return Long.parseLong(
                store.counts.raw.info("stats").replaceFirst("(?s).*total_net_output_bytes:(\\d+).*", "$1"));
    }

    @Test
    void whatAShardLeftWhenItLostItsMetaIsNotAddedTo() {
        store.visitEach(50, DAY);
        store.seal();
        store.visitEach(50, DAY.plusDays(2));
        StoreKeys.metaKeys(store.shards).forEach(store.counts.raw::del);
        store.expected.asMap().clear();
        store.counts.create();
        store.visitEach(30, DAY.plusDays(1));
        store.seal();
        store.assertExact();
    }

    @Test
    void aWipedShardLeavesNoKey() {
        store.visitEach(50, DAY);
        store.seal();
        store.visitEach(10, DAY.minusMonths(1));
        ShardRepairs.wipe(store.shards, ShardState.ofAll(store.shards), List.of());
        assertThat(store.counts.raw.dbSize()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"visits:202701", "visitors:202701"})
    void aLostKeyStopsFlushesAndReadsUntilItsLossIsAccepted(String name) {
        store.visitEach(50, DAY);
        store.seal();
        store.visitEach(50, DAY.plusDays(1));
        store.counts.raw.del(store.shards.key(0, name));

        store.visit("e0", DAY.plusDays(1), false, "next");
        assertThat(store.counts.tryFlush(null).refused()).isOne();
        assertThatThrownBy(() -> store.estimate("")).hasMessageContaining("damaged");

        ShardInventory.ofAll(store.shards).forEach(inventory -> ShardRepairs.acceptLostKeys(store.shards, inventory));
        assertThat(store.missingKeys()).isEmpty();
        assertThat(ShardState.ofAll(store.shards)).anyMatch(ShardState::hasAcceptedLoss);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aForeignValueStopsTheStepBeforeItsFirstWrite(boolean listed) {
        store.visitEach(listed ? 20 : 0, DAY);
        store.shards
                .all()
                .forEach(shard -> store.counts.raw.set(store.shards.key(shard, "visits:202701"), "not a log"));
        store.visit("e0", DAY, false, "next");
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
        store.seal();
        store.visitEach(5, now.minusMonths(14));

        store.expected.asMap().keySet().removeIf(subject -> subject.period().startsWith("2019"));
        store.assertExact();
        store.counts.assertExact();
        assertThat(store.counts.raw.keys("*visit*:2019*")).isEmpty();
    }
}
