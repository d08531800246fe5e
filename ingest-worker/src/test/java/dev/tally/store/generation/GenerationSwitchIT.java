package dev.tally.store.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.recount.NextGeneration;
import dev.tally.store.Intercepted;
import dev.tally.store.TestStore;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import dev.tally.store.write.Lease;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GenerationSwitchIT {
    private static final InstantSource CLOCK = InstantSource.fixed(Instant.parse("2027-01-04T12:00:00Z"));

    @AutoClose
    private final TestStore store = new TestStore(null);

    private NextGeneration nextGeneration() {
        return new NextGeneration(store.shards, store.redis, store.shards.layout(), CLOCK);
    }

    private UnfinishedShards beginCopy(NextGeneration next) {
        next.begin();
        return new GenerationBuilder(store.shards, next.shards(), StoreOrigin.UNKNOWN).createForCopy(Map.of());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCopyThatRedisTookBackIsNeitherCountedOnNorSwitchedTo(boolean toBeforeItsCreation) {
        store.add("1", "view", LocalDate.of(2020, 1, 1), 1);
        store.flush();
        NextGeneration next = nextGeneration();
        UnfinishedShards copy = beginCopy(next);
        String meta = next.shards().key(1, KeyNames.META);
        Map<String, String> unfinished = store.raw.hgetAll(meta);
        copy.finish(() -> {});
        GenerationSwitch.requireCurrent(next.shards());
        next.pause();

        store.raw.del(meta);
        if (!toBeforeItsCreation) {
            store.raw.hset(meta, unfinished);
        }

        assertThat(next.commit()).isFalse();
        assertThatThrownBy(() -> GenerationSwitch.requireCurrent(next.shards()))
                .isInstanceOf(TallyException.class)
                .isNotInstanceOf(UnavailableException.class)
                .hasMessageContaining("lost part of the new generation");
        next.abandon();
        store.assertExact();
    }

    @Test
    void onlyTheRecountCanClaimALeaseInAnUnfinishedShard() {
        NextGeneration next = nextGeneration();
        next.begin();
        Partition partition = new Partition("events", 0);
        new GenerationBuilder(store.shards, next.shards(), StoreOrigin.UNKNOWN)
                .createForCopy(Map.of(partition, TestStore.START));
        Shards ofWorker = new Shards(next.shards().location(), store.shards.settings(), store.shards.layout());
        Map<Partition, List<Position>> positions = Map.of(partition, List.of(TestStore.START, TestStore.START));

        assertThat(Lease.claim(ofWorker, positions)).isEmpty();
        assertThat(Lease.claim(next.shards(), positions)).isPresent();
    }

    @Test
    void aFieldThatARollbackTookFromACopyFailsItsNextWrite() {
        Shards next = nextGeneration().shards();
        String meta = next.key(1, KeyNames.META);
        Intercepted servers = new Intercepted(store.redis, call -> {
            if (store.raw.hdel(meta, "field") > 0) {
                store.raw.hset(meta, UnfinishedShards.FIELD, "0");
            }
        });
        Shards target = new Shards(new StoreLocation(servers, next.generation()), next.settings(), next.layout());
        UnfinishedShards copy = new GenerationBuilder(store.shards, target.underConstruction(), StoreOrigin.UNKNOWN)
                .createForCopy(Map.of());

        assertThatThrownBy(() -> {
                    copy.set("field", "value");
                    copy.finish(() -> {});
                })
                .hasMessageContaining("lost part of the new generation");
    }

    @Test
    void ofTwoRecountsThatStartInOneSecondTheLoserLeavesTheWinnersGenerationAlone() {
        NextGeneration winner = nextGeneration();
        NextGeneration loser = nextGeneration();
        beginCopy(winner).finish(() -> {});
        winner.pause();
        assertThat(winner.commit()).isTrue();
        winner.removeOld();

        assertThatThrownBy(loser::begin).hasMessageContaining("Another recount");
        loser.abandon();

        Shards current = winner.shards();
        assertThat(current.probe(current.all(), 1)).hasSize(2);
    }
}
