package dev.tally.store.dump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.it.Visitors;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.Intercepted;
import dev.tally.store.SketchStore;
import dev.tally.store.StoreKeys;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Puts steps and failures between the very calls of a backup or a restore. */
class SketchCopyIT {
    private static final LocalDate DAY = LocalDate.of(2027, 1, 2);

    @AutoClose
    final SketchStore store = new SketchStore();

    @Test
    void aCopyHasTheSketchesOfItsOneInstantWhileStepsGoOn() {
        store.visitEach(2_500, DAY);
        AtomicInteger calls = new AtomicInteger();
        Map<Visitors.Subject, Set<String>> atTheInstant = new HashMap<>();
        Shards watched = new Shards(
                before(script -> {
                    // The third step begins a month, and the fourth changes more than the last call may read.
                    int call = calls.incrementAndGet();
                    store.visitEach(call == 4 ? 8_500 : 20, DAY.plusDays(call == 3 ? 40 : call % 20));
                }),
                store.shards.settings(),
                store.shards.layout());
        ShardDump first = ShardCopier.copy(watched, 0);
        ShardDump second = ShardCopier.copy(store.shards, 1);
        store.expected.asMap().forEach((subject, ids) -> atTheInstant.put(subject, Set.copyOf(ids)));
        assertThat(calls).hasValueGreaterThan(4);

        store.visitEach(2_600, DAY.plusDays(25));
        install(store.counts.redis, List.of(first, second));
        store.expected.asMap().clear();
        store.expected.asMap().putAll(atTheInstant);
        store.assertExact();
        assertThat(store.missingKeys()).isEmpty();
    }

    @Test
    void aCopyStartsAnewIfItsShardIsReplacedMeanwhile() {
        store.visitEach(2_500, DAY);
        List<ShardDump> earlier = copy(store.shards);
        store.visitEach(2_500, DAY.plusDays(1));
        AtomicInteger pages = new AtomicInteger();
        List<ShardDump> copies = copy(new Shards(
                before(script -> {
                    if (script.equals(LuaSource.load("dump/dump-sketch-page.lua")) && pages.incrementAndGet() == 2) {
                        // Twice, so that the index has its first name again.
                        install(store.counts.redis, earlier);
                        install(store.counts.redis, earlier);
                    }
                }),
                store.shards.settings(),
                store.shards.layout()));

        install(store.counts.redis, copies);
        store.expected.asMap().values().forEach(ids -> ids.removeIf(id -> !id.startsWith(DAY.toString())));
        store.expected.asMap().values().removeIf(Set::isEmpty);
        store.assertExact();
    }

    @Test
    void aCutRestoreChangesNoSketchAndItsOwnAreSweptOnceTheyAreDue() {
        store.visitEach(30, DAY);
        List<ShardDump> images = copy(store.shards);
        store.visitEach(30, DAY.plusDays(1));
        ScriptRunner failing = before(script -> {
            if (script.equals(LuaSource.load("dump/install-shard.lua"))) {
                throw new IllegalStateException("cut");
            }
        });
        assertThatThrownBy(() -> install(failing, images)).hasMessage("cut");
        store.upkeep();
        assertThat(store.counts.raw.keys("*uv:202701:1")).hasSize(1);

        store.counts.raw.hset(store.shards.key(0, KeyNames.META), "uvDiscards", "uv:202701:1=1");
        store.upkeep();
        store.assertExact();
    }

    @Test
    void aRestoreOverShardsThatLostTheNamesOfTheirSketchesLeavesNoneBehind() {
        StoreKeys.metaKeys(store.shards)
                .forEach(meta -> store.counts.raw.hset(meta, VisitorRuleHistory.FIELD, "0\t0\n"));
        store.visitEach(30, DAY);
        List<ShardDump> images = copy(store.shards);
        store.visitEach(60, DAY.plusMonths(1));
        store.counts.raw.del(store.shards.key(0, KeyNames.META), store.shards.key(1, "uv:202702:0"));

        install(store.counts.redis, images);
        store.upkeep();
        store.expected.asMap().keySet().removeIf(subject -> subject.period().startsWith("2027-02"));
        store.assertExact();
    }

    private static List<ShardDump> copy(Shards shards) {
        return shards.all().stream()
                .map(shard -> ShardCopier.copy(shards, shard))
                .toList();
    }

    private void install(ScriptRunner redis, List<ShardDump> images) {
        ShardInstaller installer =
                new ShardInstaller(redis, store.shards.settings(), images.get(0), Instant.now(), true);
        store.shards
                .all()
                .forEach(shard -> installer.install(
                        shard, ShardDump.decode(images.get(shard).encode())));
    }

    private ScriptRunner before(Consumer<Script> action) {
        return new Intercepted(store.counts.redis, call -> action.accept(call.script()));
    }
}
