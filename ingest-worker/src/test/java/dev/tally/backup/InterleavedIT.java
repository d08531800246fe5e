package dev.tally.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.UnavailableException;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.mapping.TableSource;
import dev.tally.place.Place;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.schemas.Event;
import dev.tally.store.Intercepted;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.LastBackup;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** Puts flushes, seals and failures between the very steps of a backup or a restore. */
class InterleavedIT {
    private static final Backup.Options DEFAULTS = new Backup.Options(14, false);

    @AutoClose
    final Site site = new Site().createTopic(1);

    @AutoClose
    final Redis redis =
            new Redis(new RedisSettings(List.of(RedisUrl.parse(Shared.redis().url())), false, null));

    final StoreSettings settings = new StoreSettings(site.name(), null, null, null, List.of(), null);

    @TempDir
    Path directory;

    @Test
    void aMonthThatIsSealedIntoWhileItIsReadStillMatchesTheOffsets() {
        site.set("--shards", "1");
        countAndSeal(5_000);
        AtomicInteger pages = new AtomicInteger();
        // Once between two pages, and once between the last page and the final step.
        AtomicInteger steps = new AtomicInteger();
        Shards watched = Shards.open(
                before(call -> {
                    boolean page = call.script().source().contains("'HSCAN', prefix");
                    boolean last = call.script().source().contains("local held");
                    if ((page && pages.incrementAndGet() == 2) || (last && steps.incrementAndGet() == 3)) {
                        countAndSeal(300);
                    }
                }),
                settings);

        Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
        Backup.make(watched, repository(), DEFAULTS, TableSource.NONE, now);
        assertThat(pages).hasValueGreaterThan(2);
        assertThat(steps).hasValueGreaterThan(2);
        assertThat(LastBackup.of(watched)).contains(now);

        site.call("restore", directory.toString(), "--overwrite").assertSuccess();
        site.catchUp();
        site.assertExact();
    }

    @Test
    void aRestoreCutAtAnyStepLeavesWholeShardsAndRunsAgain() {
        site.set("--shards", "3");
        countAndSeal(300);
        Shards shards = Shards.open(redis, settings);
        String id = Backup.make(shards, repository(), DEFAULTS, TableSource.NONE, Instant.now())
                .id();
        List<ShardInventory> whole = ShardInventory.ofAll(shards);

        deleteKeys("*");
        List<Boolean> installs = new ArrayList<>();
        new Restore(repository(), id)
                .into(before(call -> installs.add(call.script().source().contains("'RENAME'"))), settings, false);
        assertThat(installs).filteredOn(install -> install).hasSize(3);

        for (int cut = 1; cut <= installs.lastIndexOf(true) + 1; cut++) {
            deleteKeys("*");
            AtomicInteger left = new AtomicInteger(cut);
            ScriptRunner cutting = before(call -> {
                if (left.decrementAndGet() == 0) {
                    throw new UnavailableException("cut");
                }
            });
            assertThatThrownBy(() -> new Restore(repository(), id).into(cutting, settings, false))
                    .hasMessage("cut");
            assertThat(ShardState.ofAll(shards))
                    .filteredOn(ShardState::exists)
                    .hasSize(Collections.frequency(installs.subList(0, cut - 1), true))
                    .allMatch(state -> state.inventory()
                            .sizes()
                            .equals(whole.get(state.shard()).sizes()));
            site.call("restore", directory.toString()).assertSuccess();
            site.assertExact();
        }
        try (Jedis jedis = Shared.redis().connect()) {
            assertThat(jedis.keys(site.name() + ":*")).allMatch(key -> key.contains("staged") == jedis.ttl(key) > 0);
        }
    }

    @Test
    void aShardWhosePartsWereLostIsNotSwappedIn() {
        site.set("--shards", "1");
        countAndSeal(300);
        String id = Backup.make(Shards.open(redis, settings), repository(), DEFAULTS, TableSource.NONE, Instant.now())
                .id();
        countAndSeal(10);
        ScriptRunner evicting = before(call -> {
            if (call.script().source().contains("'RENAME'")) {
                deleteKeys("*staged*sealed*");
            }
        });
        assertThatThrownBy(() -> new Restore(repository(), id).into(evicting, settings, true))
                .hasMessageContaining("lost part of shard 0");
        site.assertExact();

        deleteKeys("*sealed*");
        site.call("backup", directory.toString()).assertFailure(1, "Shard 0", "damaged");
    }

    private void countAndSeal(int entities) {
        site.send(IntStream.range(0, entities)
                .mapToObj(id -> Event.of("" + id, "view").withTime(Instant.parse("2026-03-04T12:00:00Z")))
                .toList());
        site.catchUp();
        Shards shards = Shards.open(redis, settings);
        ShardInventory.ofAll(shards).forEach(inventory -> new Sealer(shards).seal(inventory, period -> true));
    }

    private BackupRepository repository() {
        return new BackupRepository(Place.open(directory.toString(), Map.of()), site.name());
    }

    private void deleteKeys(String pattern) {
        try (Jedis jedis = Shared.redis().connect()) {
            jedis.keys(site.name() + ":" + pattern).forEach(jedis::del);
        }
    }

    /** The action is shown the first call of each round trip. */
    private ScriptRunner before(Consumer<ScriptCall> action) {
        return new Intercepted(redis, action);
    }
}
