package dev.tally.recount;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.mapping.Mapping;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Generation;
import dev.tally.store.format.Layout;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.generation.GenerationBuilder;
import dev.tally.store.generation.GenerationCopier;
import dev.tally.store.generation.GenerationSwitch;
import dev.tally.store.generation.RecountProgress;
import dev.tally.store.generation.RecountRecord;
import dev.tally.store.generation.UnfinishedShards;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ObjDoubleConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A recount's steps in Redis, in their order: {@link #begin}, {@link #prepare}, counting by an ordinary poll loop,
 * {@link #pause}, counting to the end, {@link #commit} and {@link #removeOld}. It owns no thread, clock or socket.
 */
public final class NextGeneration {
    private static final long FIRST_SECOND =
            Instant.parse("2026-01-01T00:00:00Z").getEpochSecond();

    private final Shards old;
    private final Shards target;
    private final InstantSource clock;
    private final UnaryOperator<String> upgrade;
    private final RecountRecord record;
    private boolean mayHaveSwitched;

    public NextGeneration(Shards old, ScriptRunner servers, Layout layout, InstantSource clock) {
        this(old, servers, layout, Mapping::upgradedText, clock);
    }

    /** {@code upgrade} gives the text that a worker records today if it is given a stored mapping. */
    public NextGeneration(
            Shards old, ScriptRunner servers, Layout layout, UnaryOperator<String> upgrade, InstantSource clock) {
        this.upgrade = upgrade;
        this.old = old;
        this.clock = clock;
        record = RecountRecord.of(old);
        Generation present = old.generation();
        long highest = Math.max(
                present.number(),
                record.leftover().map(other -> other.generation().number()).orElse(0L));
        boolean moves = !servers.hasServersOf(old.redis());
        // The number follows the clock, so that one which a rollback undid is not used again.
        Generation next = new Generation(
                Math.max(highest + 1, clock.instant().getEpochSecond() - FIRST_SECOND),
                moves ? servers.urls() : present.servers(),
                servers.ranged(),
                Stream.concat(present.formerLayouts().stream(), Stream.of(old.layoutText()))
                        .distinct()
                        .toList());
        target = new Shards(new StoreLocation(servers, next), old.settings(), layout).underConstruction();
    }

    public Shards shards() {
        return target;
    }

    /** Takes over from any other recount, and removes what that has left. */
    public void begin() {
        target.checkEviction();
        requireNoOtherStore();
        if (record.leftover().isPresent()) {
            Shards leftover = record.leftover().get();
            if (!record.disown()) {
                throw takenOver();
            }
            if (leftover.generation().number() < old.generation().number()) {
                GenerationSwitch.complete(leftover, old.generation());
            }
            GenerationSwitch.remove(leftover);
        }
        report("starting", 0);
    }

    /** The switch names the new generation under the first one's keys on every new server. */
    private void requireNoOtherStore() {
        List<String> urls = target.redis().urls();
        if (!old.redis().urls().containsAll(urls)) {
            Shards first = StoreLocation.first(target.redis()).withDefaultLayout(old.settings());
            first.probe(first.all(), urls.size()).stream()
                    .filter(probe -> !old.redis().urls().contains(urls.get(probe.deployment())))
                    .filter(probe -> probe.successor().isEmpty()
                            || Generation.parse(probe.successor()).number()
                                    > old.generation().number())
                    .findFirst()
                    .ifPresent(probe -> {
                        throw new SettingException(
                                "Redis at " + target.redis().deployments().get(probe.deployment())
                                        + " already holds another store named "
                                        + old.settings().name());
                    });
        }
    }

    /** Records the progress where {@code status} finds it. Throws if another recount has taken over. */
    public void report(String phase, double share) {
        if (!record.write(target, progress(phase, share))) {
            throw takenOver();
        }
    }

    private RecountProgress progress(String phase, double share) {
        return new RecountProgress(phase, (int) Math.max(0, Math.min(100, 100 * share)), clock.millis());
    }

    private static TallyException takenOver() {
        return new TallyException("Another recount has taken over, or Redis has lost its record of this one");
    }

    /** Makes the new shards, as the sum of the records below the plan's starts. */
    public void prepare(
            RecountPlan plan,
            TopicLog log,
            BoundedSource source,
            MappingDecoders mappings,
            ObjDoubleConsumer<String> progress) {
        StoreOrigin origin = origin(plan, mappings.id());
        GenerationBuilder builder = new GenerationBuilder(old, target, origin);
        LocalDate since = plan.since();
        if (since == null) {
            builder.createEmpty(plan.starts());
            return;
        }
        GenerationCopier copier = new GenerationCopier(old, plan.snapshot().states());
        UnfinishedShards unfinished = builder.createForCopy(plan.starts());
        Rewinder rewinder = new Rewinder(old, plan, copier, unfinished);
        copier.copy(unfinished, since, rewinder, share -> progress.accept("copying", share));

        VisitorRecount visitors = new VisitorRecount(old, plan, log, source, mappings);
        rewinder.rewind(log, source, mappings, visitors::sawCounted, share -> progress.accept("subtracting", share));
        if (ShardState.ofAll(old).stream()
                .anyMatch(state -> !state.inventory().sketchMonths().isEmpty())) {
            Set<Integer> stale = visitors.run(
                    unfinished, rewinder::readUpTo, rewinder::flush, share -> progress.accept("visitors", share));
            unfinished.set("origin", origin.withStaleVisitors(stale).text());
        }
        rewinder.finish();
    }

    /** Names the mappings that a worker must no longer count by, as they would bring back what was repaired. */
    private StoreOrigin origin(RecountPlan plan, String mappingId) {
        StoreOrigin origin = plan.snapshot().origin().orElseThrow();
        Set<String> superseded = new TreeSet<>(origin.superseded());
        if (!plan.isCopyOnly()) {
            plan.snapshot().states().stream()
                    .flatMap(state -> state.mappings().values().stream())
                    .distinct()
                    .flatMap(text -> Stream.of(text, upgrade.apply(text)))
                    .forEach(text -> superseded.add(MappingHistory.idOf(text)));
        }
        superseded.remove(mappingId);
        return new StoreOrigin(origin.starts(), origin.missedUntil(), superseded, Set.of());
    }

    /** After this the old generation stands still, so the new one can get at least as far, and no count dips. */
    public void pause() {
        report("switching", 0);
        RecountRecord.of(target).write(old, progress("removing the old generation", 0));
        GenerationSwitch.pause(old, target.generation());
    }

    /** False if the pause has ended. Nothing has changed then. */
    public boolean commit() {
        mayHaveSwitched = true;
        if (!GenerationSwitch.commit(old, target)) {
            mayHaveSwitched = false;
            return false;
        }
        GenerationSwitch.complete(old, target.generation());
        return true;
    }

    /** False if the store is certainly as it was. */
    public boolean mayHaveSwitched() {
        return mayHaveSwitched;
    }

    public void removeOld() {
        GenerationSwitch.remove(old);
        RecountRecord ofTarget = RecountRecord.of(target);
        if (ofTarget.leftover()
                .filter(other -> other.generation().number() == old.generation().number())
                .isPresent()) {
            ofTarget.clear();
        }
    }

    /** Removes the new generation, unless it may be in use. */
    public void abandon() {
        // Until this recount has recorded the number, another that began in the same second may own it.
        if (!mayHaveSwitched && record.names(target)) {
            GenerationSwitch.remove(target);
            record.clear();
        }
    }
}
