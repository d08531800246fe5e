package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.ErasureFilter;
import dev.tally.event.Erasures;
import dev.tally.event.Series;
import dev.tally.fault.UnavailableException;
import dev.tally.it.Visitors.Subject;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.erase.ShardPurge;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/** Erases entities and purges shards, cut at any point, and says what a shard may then hold. */
final class SimErasures {
    private final Simulation world;
    private final boolean used;

    /** For each version of the list, the last day that is erased of each entity. */
    private final Map<String, Map<String, Integer>> lastDays = new HashMap<>(Map.of("", Map.of()));

    SimErasures(Simulation world, boolean used) {
        this.world = world;
        this.used = used;
    }

    boolean isUsed() {
        return used;
    }

    void act() {
        int roll = used ? world.random.nextInt(24) : -1;
        if (roll < 0 || roll > 3) {
            return;
        }
        Shards faulty = new Shards(world.redis.asSeenBy(() -> false), world.settings, world.layout);
        try {
            if (roll == 0) {
                publish();
                new RecordedErasures(faulty).record(world.log.erasures, true);
            } else {
                ErasureFilter filter = new ErasureFilter(new RecordedErasures(faulty).list(), ZoneOffset.UTC);
                new ShardPurge(faulty, world.random.nextInt(world.layout.shards()), filter, () -> false).run();
            }
        } catch (UnavailableException cutShort) {
            // The command may be cut at any point.
        }
    }

    private void publish() {
        String entity = SimLog.ENTITIES.get(world.random.nextInt(SimLog.ENTITIES.size()));
        int day = SimLog.FIRST_DAY + world.random.nextInt(5);
        Map<String, Integer> days = new HashMap<>(lastDays.get(world.log.erasures.version()));
        days.merge(entity, day, Math::max);
        world.log.erasures =
                world.log.erasures.and(Erasures.of(List.of(entity), null, Instant.ofEpochSecond(day * 86_400L)));
        lastDays.put(world.log.erasures.version(), days);
    }

    void assertCounters(
            Map<String, Long> held,
            Map<String, Long> counted,
            Map<String, String> meta,
            IntUnaryOperator dayOfPeriod,
            String what) {
        compare(held, counted, meta, what, counter -> {
            String[] parts = counter.split("/", -1);
            return isErased(meta, parts[0], dayOfPeriod.applyAsInt(Integer.parseInt(parts[2])));
        });
    }

    <V> void assertSketches(Map<Subject, V> held, Map<Subject, V> counted, Map<String, String> meta) {
        compare(held, counted, meta, "the visitors of a shard", subject -> {
            LocalDate firstDay = LocalDate.parse((subject.period() + "-01").substring(0, 10));
            return isErased(meta, subject.entity(), firstDay.toEpochDay());
        });
    }

    private boolean isErased(Map<String, String> meta, String entity, long day) {
        return day <= lastDays.get(meta.getOrDefault("erasures", "")).getOrDefault(entity, -1);
    }

    /** Until a shard says that it is purged, it may still hold some of what is erased. */
    private static <K, V> void compare(
            Map<K, V> held, Map<K, V> counted, Map<String, String> meta, String what, Predicate<K> isErased) {
        counted.keySet().removeIf(isErased);
        if (!meta.containsKey("erased")) {
            held.keySet().removeIf(isErased);
        }
        assertThat(held).as("%s at %s", what, meta).isEqualTo(counted);
    }

    Map<String, Long> readTotals(CounterSource store) {
        Map<String, Long> totals = new TreeMap<>();
        store.readTotals(
                new CounterSource.Selection(null, List.of(), LocalDate.EPOCH, LocalDate.of(2100, 1, 1)),
                new CounterSource.Visitor() {
                    @Override
                    public void beginEntity(String id) {}

                    @Override
                    public void add(Series series, int period, long addend) {
                        totals.merge(Oracle.counter("", series.event(), period), addend, Long::sum);
                    }

                    @Override
                    public void endEntity() {}
                });
        totals.values().removeIf(count -> count == 0);
        return totals;
    }
}
