package dev.tally.store.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Visitors;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.Intercepted;
import dev.tally.store.SketchStore;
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
        store.visitEach(6_000, DAY);
        store.seal();
        AtomicInteger calls = new AtomicInteger();
        Map<Visitors.Subject, Set<String>> atTheInstant = new HashMap<>();
        Shards watched = new Shards(
                before(script -> {
                    // The third step begins a month, and the second changes what is being read in pages.
                    int call = calls.incrementAndGet();
                    store.visitEach(20, DAY.plusDays(call == 3 ? 40 : call % 20));
                    if (call == 2) {
                        store.seal();
                    }
                }),
                store.shards.settings(),
                store.shards.layout());
        ShardDump first = ShardCopier.copy(watched, 0);
        ShardDump second = ShardCopier.copy(store.shards, 1);
        store.expected.asMap().forEach((subject, ids) -> atTheInstant.put(subject, Set.copyOf(ids)));
        assertThat(calls).hasValueGreaterThan(3);

        store.visitEach(2_600, DAY.plusDays(25));
        install(store.counts.redis, List.of(first, second));
        store.expected.asMap().clear();
        store.expected.asMap().putAll(atTheInstant);
        store.assertExact();
        assertThat(store.missingKeys()).isEmpty();
    }

    @Test
    void aSealerRemovesNothingAfterItsShardWentBackAtAnyOfItsCalls() {
        store.visitEach(40, DAY);
        store.seal();
        store.visitEach(60, DAY.plusDays(1));
        List<ShardDump> earlier = copy(store.shards);
        for (int call = 1; call <= 12; call++) {
            AtomicInteger left = new AtomicInteger(call);
            install(store.counts.redis, earlier);
            store.seal(new Shards(
                    before(script -> {
                        if (left.decrementAndGet() == 0) {
                            install(store.counts.redis, earlier);
                        }
                    }),
                    store.shards.settings(),
                    store.shards.layout()));
            assertThat(left).hasValueLessThan(0);
            store.assertExact();
        }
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
