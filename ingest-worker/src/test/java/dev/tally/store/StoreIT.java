package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.SettingException;
import dev.tally.mapping.Mapping;
import dev.tally.query.counts.Query;
import dev.tally.query.question.RequestedDates;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.dump.ShardCopier;
import dev.tally.store.dump.ShardDump;
import dev.tally.store.dump.ShardInstaller;
import dev.tally.store.format.KeyNames;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.read.CounterSource;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.ShardTransaction;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StoreIT {
    private static final LocalDate DAY = LocalDate.of(2026, 3, 31);

    @AutoClose
    final TestStore store = new TestStore(null);

    @Test
    void largeGroupsAddExactlyAtEverySizeOfNumber() {
        Random random = new Random(1);
        for (int round = 0; round < 4; round++) {
            for (int id = 0; id < 9_000; id++) {
                // Around 2^53, where Lua's numbers stop being exact.
                long count = random.nextLong() >> (id % 3 == 0 ? 60 : 8 + random.nextInt(12));
                store.add("id" + id, "view", DAY, count);
                store.add("id" + id, "view", DAY.plusDays(1), id < 100 ? 999_999_999_999_999L : 1);
            }
            assertThat(store.flush()).isZero();
            if (round == 2) {
                store.sealAll();
            }
        }
        store.assertExact();
    }

    @Test
    void bothTiersTogetherMayHoldMoreThan64Bits() {
        for (int round = 0; round < 3; round++) {
            store.sealAll();
            store.add("1", "view", DAY, Long.MAX_VALUE);
            assertThat(store.flush()).isZero();
        }
        store.assertExact();
    }

    @Test
    void totalsAreTheSumOverAllEntitiesInEitherTier() {
        IntStream.range(0, 100).forEach(id -> store.add("id" + id, "view", DAY, id));
        store.flush();
        store.sealAll();
        store.add("late", "view", DAY, 50);
        store.flush();

        assertThat(store.collect(visitor -> store.reader.readTotals(TestStore.ALL, visitor)))
                .isEqualTo(Map.of(" view " + DAY, BigInteger.valueOf(5_000)));
    }

    @Test
    void eventsThatComeAfterAFloodOfJunkNamesAreCountedReadAndSealed() {
        for (int round = 0; round < 2; round++) {
            IntStream.range(0, 3_000).forEach(junk -> store.add("id" + junk % 7, "junk" + junk, DAY, 1));
            store.flush();
            IntStream.range(0, 200).forEach(id -> store.add("id" + id, "view", DAY, 2));
            store.flush();
            store.assertExact();

            CounterSource.Selection views = new CounterSource.Selection(null, List.of("view"), DAY, DAY);
            assertThat(store.collect(visitor -> store.reader.read(List.of("id1"), views, visitor)))
                    .isEqualTo(Map.of("id1 view " + DAY, BigInteger.valueOf(2 + 2L * round)));
            store.sealAll();
            store.assertExact();

            assertThat(store.raw.keys("*:live:*")).isEmpty();
        }
    }

    @Test
    void aYearInAnyOrderWithSealingInBetweenGivesTheSameCounts() {
        Random random = new Random(2);
        for (int round = 0; round < 6; round++) {
            for (int i = 0; i < 3_000; i++) {
                store.add(
                        "id" + random.nextInt(300),
                        "e" + random.nextInt(5),
                        DAY.minusDays(random.nextInt(365)),
                        random.nextInt(7) - 2);
            }
            store.flush();
            if (round % 2 == 0) {
                store.sealAll();
            }
        }
        store.assertExact();

        Map<String, BigInteger> ofFebruary = new TreeMap<>(store.expected);
        ofFebruary.keySet().removeIf(counter -> !counter.matches(".* 2026-02-1\\d"));
        CounterSource.Selection days =
                new CounterSource.Selection(null, List.of(), LocalDate.of(2026, 2, 10), LocalDate.of(2026, 2, 19));
        assertThat(store.collect(visitor -> store.reader.scan(days, visitor)))
                .isNotEmpty()
                .isEqualTo(ofFebruary);
    }

    @Test
    void aSealerThatWasOvertakenChangesNothingThoughTheLiveCountIsTheSameAgain() {
        store.add("1", "view", DAY.minusDays(1), 1);
        store.flush();
        store.sealAll();
        store.add("1", "view", DAY, 5);
        store.flush();
        AtomicBoolean overtaken = new AtomicBoolean();
        ScriptRunner stalling = new Intercepted(store.redis, call -> {
            if (call.script().equals(LuaSource.load("seal/seal-month.lua")) && !overtaken.getAndSet(true)) {
                store.sealAll();
                store.add("1", "view", DAY, 5);
                store.flush();
            }
        });
        Sealer slow = new Sealer(new Shards(stalling, store.shards.settings(), store.shards.layout()));

        ShardInventory.ofAll(store.shards).forEach(inventory -> slow.seal(inventory, period -> true));

        assertThat(overtaken).isTrue();
        store.assertExact();
    }

    @Test
    void aStepThatReliesOnAMappingIsRefusedByAShardWithoutIt() {
        String text = Mapping.DEFAULT.toJson();
        ShardTransaction relying = new ShardTransaction(store.shards, 0);
        relying.expectMapping("id", text);
        assertThat(ShardTransaction.applyAll(store.shards, List.of(relying))).isOne();

        ShardTransaction recording = new ShardTransaction(store.shards, 0);
        recording.recordMapping("id", text);
        assertThat(ShardTransaction.applyAll(store.shards, List.of(recording, relying)))
                .isZero();
    }

    @Test
    void aNewerFormatIsRefused() {
        StoreKeys.metaKeys(store.shards).forEach(meta -> store.raw.hset(meta, "layout", "4 something new"));

        assertThatThrownBy(store.reader::periods)
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("format version 4");
    }

    @Test
    void anEntityWithMoreUnnamedSeriesThanOneLookupTakesIsReadWholeAndInBoundedParts() {
        for (int i = 0; i < 8_064; i++) {
            store.add("1", "junk é" + i, DAY, 2 * i - 5);
        }
        store.flush();
        store.assertExact();

        List<Integer> parts = new ArrayList<>();
        new Query.Filter(
                        null,
                        List.of(),
                        RequestedDates.parse(null, null, null),
                        dev.tally.query.question.Granularity.TOTAL,
                        false)
                .on(store.reader, Instant.now())
                .read(
                        store.reader,
                        List.of("1"),
                        part -> parts.add(part.counters().size()));
        assertThat(parts).allMatch(size -> size <= 2_000);
        assertThat(parts.stream().mapToInt(size -> size).sum()).isEqualTo(8_064);
    }

    @Test
    void shardsOfEarlierFormatsAreReadAndRestoredAsTheyAreUntilMigrated() {
        IntStream.range(0, 9).forEach(i -> store.add("e" + i, "view", DAY, 1));
        store.flush();
        store.raw.hset(store.shards.key(0, KeyNames.META), "layout", "2 2 Z day");
        store.raw.hset(store.shards.key(1, KeyNames.META), "layout", "1 2 Z day");
        store.assertExact();

        List<ShardDump> dumps = List.of(ShardCopier.copy(store.shards, 0), ShardCopier.copy(store.shards, 1));
        FormatMigration.run(store.shards);
        assertThat(layouts()).containsExactly("3 2 Z day", "3 2 Z day");
        store.assertExact();

        ShardInstaller installer =
                new ShardInstaller(store.redis, store.shards.settings(), dumps.get(0), Instant.now(), true);
        store.shards.all().forEach(shard -> installer.install(shard, dumps.get(shard)));
        installer.checkWhole();
        assertThat(layouts()).containsExactly("2 2 Z day", "1 2 Z day");
        store.assertExact();
    }

    private Stream<String> layouts() {
        return store.shards.all().stream()
                .map(shard -> store.raw.hget(store.shards.key(shard, KeyNames.META), "layout"));
    }
}
