package dev.tally.store.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.store.StoreKeys;
import dev.tally.store.TestStore;
import dev.tally.store.format.Position;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LeaseIT {
    private static final LocalDate DAY = LocalDate.of(2027, 1, 4);
    private static final Partition FIRST = new Partition("events", 0);
    private static final Partition SECOND = new Partition("events", 1);
    private static final Instant NOON = Instant.parse("2027-01-04T12:00:00Z");

    @AutoClose
    private final TestStore store = new TestStore(null);

    private FlushOutcome flush(Lease lease, Instant freshAsOf, long... offsets) {
        List<Position> read = Arrays.stream(offsets)
                .mapToObj(offset -> TestStore.START.at(offset, 7))
                .toList();
        FlushOutcome outcome = lease.flush(store.batch, new Lease.Progress(read, freshAsOf, true), null);
        store.batch.clear();
        return outcome;
    }

    @Test
    void aClaimOnOnePartitionFencesTheHolderAndKeepsTheOffsetsAndTimesOfAll() {
        Lease old = store.claim(store.shards, List.of(FIRST, SECOND));
        store.add("1", "view", DAY, 1);
        assertThat(flush(old, NOON, 10, 20).refused()).isZero();
        List<ShardState> leased = ShardState.ofAll(store.shards);

        Lease next = store.claim(store.shards, List.of(SECOND));
        store.add("1", "view", DAY, 5);
        assertThat(flush(old, NOON.plusSeconds(1), 11, 21).refused()).isEqualTo(2);

        for (List<ShardState> states : List.of(leased, ShardState.ofAll(store.shards))) {
            assertThat(states).allSatisfy(state -> {
                assertThat(state.positions().get(FIRST)).isEqualTo(TestStore.START.at(10, 7));
                assertThat(state.positions().get(SECOND)).isEqualTo(TestStore.START.at(20, 7));
                assertThat(state.freshAsOf(FIRST)).isEqualTo(NOON);
                assertThat(state.freshAsOf(SECOND)).isEqualTo(NOON);
            });
        }
        store.expected.clear();
        store.add("1", "view", DAY, 2);
        store.expected.replaceAll((counter, count) -> count.add(BigInteger.ONE));
        assertThat(flush(next, NOON, 22).refused()).isZero();
        store.assertExact();
    }

    @Test
    void acceptingALostKeyFencesTheHolderSoThatItCannotAddToTheKeyIfThatComesBack() {
        Lease lease = store.claim(store.shards, List.of(FIRST));
        store.add("1", "view", DAY, 1);
        assertThat(flush(lease, NOON, 1).refused()).isZero();
        String live = store.raw.keys("*:live:*").iterator().next();
        var before = store.raw.hgetAll(live);
        store.raw.rename(live, "away");
        ShardInventory.ofAll(store.shards).forEach(inventory -> ShardRepairs.acceptLostKeys(store.shards, inventory));
        store.raw.rename("away", live);

        store.add("1", "view", DAY, 5);

        assertThat(flush(lease, NOON, 2).refused()).isEqualTo(1);
        assertThat(store.raw.hgetAll(live)).isEqualTo(before);
    }

    @Test
    void aPartitionThatHasNeverCaughtUpTakesNoTimeFromTheOthersInItsLease() {
        flush(store.claim(store.shards, List.of(FIRST)), NOON, 1);
        store.claim(store.shards, List.of(FIRST, SECOND));
        store.claim(store.shards, List.of(SECOND));

        assertThat(ShardState.ofAll(store.shards)).allSatisfy(state -> {
            assertThat(state.freshAsOf(FIRST)).isEqualTo(NOON);
            assertThat(state.freshAsOf(SECOND)).isNull();
        });
    }

    @Test
    void aPartitionThatCatchesUpBeforeTheOthersInItsLeaseKeepsItsOwnTime() {
        Lease lease = store.claim(store.shards, List.of(FIRST, SECOND));
        lease.flush(
                store.batch,
                new Lease.Progress(List.of(TestStore.START, TestStore.START), Arrays.asList(NOON, null), true),
                null);
        List<ShardState> leased = ShardState.ofAll(store.shards);
        store.claim(store.shards, List.of(SECOND));

        for (List<ShardState> states : List.of(leased, ShardState.ofAll(store.shards))) {
            assertThat(states).allSatisfy(state -> {
                assertThat(state.freshAsOf(FIRST)).isEqualTo(NOON);
                assertThat(state.freshAsOf(SECOND)).isNull();
            });
        }
    }

    @Test
    void aUsualFlushRunsTheSameCommandsWhateverThePartitionsAndMonths() {
        List<String> few = commandsOfAFlush(1);
        IntStream.range(1, 300).forEach(month -> store.add("1", "view", DAY.minusMonths(month), 1));
        store.flush();
        store.sealAll();

        assertThat(commandsOfAFlush(256)).isEqualTo(few).containsExactly("evalsha:1", "hget:1", "hmget:1", "hset:2");
        store.assertExact();
    }

    private List<String> commandsOfAFlush(int partitions) {
        Lease lease = store.claim(
                store.shards,
                IntStream.range(0, partitions)
                        .mapToObj(number -> new Partition("of" + partitions, number))
                        .toList());
        for (int offset = 1; offset <= 2; offset++) {
            store.raw.configResetStat();
            store.add("1", "view", DAY, 1);
            store.add("1", "call", DAY, 1);
            List<Position> read = Collections.nCopies(partitions, TestStore.START.at(offset, 0));
            assertThat(lease.flush(store.batch, new Lease.Progress(read, NOON, false), null)
                            .refused())
                    .isZero();
            store.batch.clear();
        }
        return store.raw
                .info("commandstats")
                .lines()
                .filter(line -> line.startsWith("cmdstat_") && !line.contains("config"))
                .map(line -> line.replaceAll("cmdstat_(\\w+):calls=(\\d+),.*", "$1:$2"))
                .sorted()
                .toList();
    }

    @Test
    void idleFlushesNoticeAnyLostKeyOfALongList() {
        IntStream.range(0, 200).forEach(month -> store.add("1", "view", DAY.minusMonths(month), 1));
        store.flush();
        store.sealAll();

        for (String key : store.raw.keys("*:sealed:*")) {
            Lease lease = store.claim(store.shards, List.of(FIRST));
            store.raw.rename(key, "aside");
            assertThat(IntStream.range(0, 3)
                            .map(turn -> flush(lease, NOON, 0).refused())
                            .sum())
                    .as(key)
                    .isPositive();
            store.raw.rename("aside", key);
        }
    }

    @Test
    void aHashThatALostShardLeftIsNotAddedToEvenAfterAFlushWhoseSumsCancelOut() {
        store.add("1", "view", DAY, 100);
        store.flush();
        StoreKeys.metaKeys(store.shards).forEach(store.raw::del);
        store.expected.clear();
        store.create();

        store.add("1", "view", DAY, 3);
        store.add("1", "view", DAY, -3);
        store.flush();
        store.add("1", "view", DAY, 1);
        store.flush();

        store.assertExact();
    }
}
