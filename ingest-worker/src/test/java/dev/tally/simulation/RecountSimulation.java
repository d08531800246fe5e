package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import dev.tally.event.Partition;
import dev.tally.event.Series;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.BatchLimits;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.MaintenanceScheduler;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.loop.BackgroundExecutor;
import dev.tally.ingest.loop.PollLoop;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.ingest.resume.StoreOpener;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.recount.BoundedSource;
import dev.tally.recount.NextGeneration;
import dev.tally.recount.RecountPlan;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import dev.tally.simulation.Oracle.Claim;
import dev.tally.store.StoreReader;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.read.CounterSource;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import dev.tally.store.shard.StoreMovedException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import redis.clients.jedis.Jedis;

/**
 * One seeded schedule of recounts. Between any two of a recount's calls, workers of both mappings count and seal, the
 * recount may crash, its pause may end, and Redis may roll back. The generation in use must stay the sum of its records.
 */
final class RecountSimulation {
    private static final StoreSettings SETTINGS = new StoreSettings("sim", null, null, null, List.of(), null);

    private static final class Crash extends RuntimeException {}

    int switches;
    int crashes;
    int rollbacks;

    private final Random random;
    private final ScriptRunner real;
    private final Jedis raw;
    private final SimLog log;
    private final TopicLog timedLog;
    private final List<Counter> workers = new ArrayList<>();
    private final List<Map<String, byte[]>> snapshots = new ArrayList<>();
    private final Map<String, Long> seenOffsets = new HashMap<>();
    /** By generation, as the store's descriptor would tell a worker that finds all its shards lost. */
    private final Map<Long, Integer> shardCounts = new HashMap<>(Map.of(0L, 3));

    private final boolean rollsBack;
    private long nowMillis = Instant.parse("2026-01-10T00:00:00Z").toEpochMilli();
    private final InstantSource clock = () -> Instant.ofEpochMilli(nowMillis);
    private int crashOneIn;

    RecountSimulation(long seed, ScriptRunner real, Jedis raw) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.real = real;
        this.raw = raw;
        raw.flushAll();
        rollsBack = seed % 2 == 0;
        log = new SimLog(clock);
        timedLog = (TopicLog) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {TopicLog.class},
                (proxy, method, arguments) -> method.getName().equals("offsetAt")
                        ? offsetAt((Partition) arguments[0], (Instant) arguments[1])
                        : method.invoke(log, arguments));
        StoreOpener.open(
                real, new StoreSettings("sim", null, null, 3, List.of(), null), log, new StartPosition.Earliest());
    }

    /** Each record arrives a day before its event, which is as early as it may. */
    private OptionalLong offsetAt(Partition partition, Instant time) {
        long day = LocalDate.ofInstant(time, ZoneOffset.UTC).toEpochDay() + 1;
        return LongStream.range(0, log.end(partition))
                .filter(offset -> log.at(partition, offset) != null
                        && log.at(partition, offset).day() >= day)
                .findFirst();
    }

    void run() {
        workers.add(new Counter(SimMapping.FIRST, Shards.open(real, SETTINGS)));
        workers.add(new Counter(SimMapping.SECOND, Shards.open(real, SETTINGS)));
        for (int i = 0; i < 3; i++) {
            acts(15);
            crashOneIn = random.nextBoolean() ? 40 : 1_000_000;
            recount(random.nextBoolean() ? SimMapping.FIRST : SimMapping.SECOND);
            check();
        }
        acts(5);
        settle();
    }

    private void recount(SimMapping mapping) {
        int rollbacksBefore = rollbacks;
        ScriptRunner servers = interrupted();
        Layout layout =
                Layout.forNewStore(new StoreSettings("sim", null, null, 1 + random.nextInt(4), List.of(), null));
        NextGeneration next = null;
        try {
            Shards old = Shards.open(servers, SETTINGS);
            StoreSnapshot snapshot = new StoreSnapshot(old, log);
            Source source = new Source();
            RecountPlan plan = switch (random.nextInt(5)) {
                case 0 -> RecountPlan.fromStart(snapshot, timedLog, layout);
                case 1 -> RecountPlan.copyOnly(snapshot, timedLog, source, layout);
                default ->
                    RecountPlan.since(
                            LocalDate.ofEpochDay(SimLog.FIRST_DAY + random.nextInt(5)),
                            snapshot,
                            timedLog,
                            source,
                            layout);
            };
            next = new NextGeneration(old, servers, layout, UnaryOperator.identity(), clock);
            shardCounts.put(next.shards().generation().number(), layout.shards());
            next.begin();
            next.prepare(plan, timedLog, source, decoders(mapping), (phase, share) -> {});
            Counter counter = new Counter(mapping, next.shards());
            next.pause();
            counter.catchUp();
            if (!next.commit()) {
                throw new TallyException("the pause has ended");
            }
            switches++;
            next.removeOld();
            if (rollbacks == rollbacksBefore && !plan.isCopyOnly()) {
                acts(10);
                assertRepaired(plan, mapping, rollbacksBefore);
            }
        } catch (Crash crash) {
            crashes++;
        } catch (TallyException failed) {
            crashOneIn = Integer.MAX_VALUE;
            if (next != null) {
                next.abandon();
            }
        }
        endPause();
    }

    /** Whichever mapping the workers have, the recount's applies from its starts on, unless it is new to the store. */
    private void assertRepaired(RecountPlan plan, SimMapping mapping, int rollbacksBefore) {
        if (rollbacks == rollbacksBefore
                && plan.snapshot().states().stream()
                        .anyMatch(state -> state.mappings().size() == 2)) {
            Map<String, String> meta = meta(Shards.open(real, SETTINGS), 0);
            plan.starts()
                    .forEach((partition, start) -> assertThat(Claim.of(meta, partition)
                                    .mappings()
                                    .tailMap(start.offset())
                                    .values())
                            .as("the mappings of %s after the recount", partition)
                            .allMatch(mapping::equals));
        }
    }

    private ScriptRunner interrupted() {
        return new ScriptRunner() {
            @Override
            public List<String> deployments() {
                return real.deployments();
            }

            @Override
            public boolean ranged() {
                return false;
            }

            @Override
            public List<Object> run(List<ScriptCall> calls) {
                List<Object> replies = new ArrayList<>();
                for (ScriptCall call : calls) {
                    acts(random.nextInt(10) == 0 ? 1 + random.nextInt(3) : 0);
                    // Far more often around the switch, which is a small part of all the calls.
                    boolean atSwitch = call.script().source().contains("fenceLeases");
                    if (atSwitch && rollsBack) {
                        disturbRedis(6);
                    }
                    if (random.nextInt(crashOneIn) < (atSwitch ? 4 : random.nextInt(8) / 7)) {
                        throw new Crash();
                    }
                    replies.addAll(real.run(List.of(call)));
                }
                return replies;
            }

            @Override
            public List<ServerInfo> primaries() {
                return List.of();
            }
        };
    }

    private void acts(int count) {
        for (int i = 0; i < count; i++) {
            nowMillis += 1_000;
            int roll = random.nextInt(100);
            if (roll < 50) {
                Counter worker = workers.get(random.nextInt(8) == 0 ? 1 : 0);
                for (int steps = random.nextInt(4); steps >= 0; steps--) {
                    worker.step();
                }
                check();
            } else if (roll < 80) {
                log.produce(log.anyEventPartition(random), random, null);
                log.produce(log.anyEventPartition(random), random, null);
            } else if (roll < 90) {
                Shards shards = workers.get(0).shards;
                int spared = SimLog.FIRST_DAY + random.nextInt(6);
                new Sealer(shards)
                        .seal(
                                ShardInventory.ofAll(shards)
                                        .get(random.nextInt(shards.layout().shards())),
                                day -> day != spared);
            } else if (roll < 91) {
                endPause();
            } else if (rollsBack) {
                disturbRedis(5);
            } else {
                log.replayLetters();
            }
        }
    }

    private void endPause() {
        raw.keys("*:paused").forEach(raw::del);
    }

    /** Takes a snapshot, or takes all of Redis or one hash tag's server back to a recent one. */
    private void disturbRedis(int rollBackOneIn) {
        if (snapshots.isEmpty() || random.nextInt(rollBackOneIn) > 0) {
            Map<String, byte[]> copy = new TreeMap<>();
            raw.keys("*").forEach(key -> copy.put(key, raw.dump(key)));
            snapshots.add(copy);
            return;
        }
        rollbacks++;
        String tag = random.nextBoolean()
                ? ""
                : new Shards(real, SETTINGS, Layout.forNewStore(SETTINGS))
                        .key(random.nextInt(3), "")
                        .substring(4);
        raw.keys("*").stream().filter(key -> key.contains(tag)).forEach(raw::del);
        snapshots.get(Math.max(0, snapshots.size() - 1 - random.nextInt(6))).forEach((key, dump) -> {
            if (key.contains(tag)) {
                raw.restore(key, 0, dump);
            }
        });
    }

    /** Returns whether every shard of the generation in use is at the end of the log. */
    private boolean check() {
        Shards shards = Shards.find(real, SETTINGS).orElse(null);
        boolean atEnd = shards != null;
        for (int shard = 0; shards != null && shard < shards.layout().shards(); shard++) {
            Map<String, String> meta = meta(shards, shard);
            if (!shards.matches(meta.getOrDefault("layout", "")) || meta.containsKey("unfinished")) {
                assertThat(rollbacks)
                        .as("rollbacks, since shard %d is not whole", shard)
                        .isPositive();
                atEnd = false;
                continue;
            }
            Oracle oracle = new Oracle(log, shards.layout().shards(), SimRecord::day);
            Map<String, Long> expected = new TreeMap<>();
            for (Partition partition : log.partitions()) {
                Claim claim = Claim.of(meta, partition);
                oracle.count(shard, partition, 0, claim, meta, expected);
                atEnd &= claim.offset() == log.end(partition) && !meta.containsKey("successor");
                for (String entity : entities(oracle, shard)) {
                    Long before = seenOffsets.put(entity + partition, claim.offset());
                    assertThat(rollbacks > 0
                                    || before == null
                                    || before <= claim.offset()
                                    || !counts(partition, entity, claim.offset(), before))
                            .as("%s has lost records of %s", entity, partition)
                            .isTrue();
                }
            }
            assertThat(counts(entities(oracle, shard)))
                    .as("shard %d at %s", shard, meta)
                    .isEqualTo(expected);
        }
        return atEnd;
    }

    private boolean counts(Partition partition, String entity, long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(offset -> log.at(partition, offset))
                .anyMatch(record -> record != null && record.entities().contains(entity));
    }

    private static List<String> entities(Oracle oracle, int shard) {
        return SimLog.ENTITIES.stream()
                .filter(entity -> oracle.shardOf(entity) == shard)
                .toList();
    }

    private Map<String, String> meta(Shards shards, int shard) {
        Map<String, String> meta = new HashMap<>(raw.hgetAll(shards.key(shard, "meta")));
        ShardState.positions(meta, new HashMap<>())
                .forEach((partition, position) -> meta.put("position:" + partition, position.toString()));
        return meta;
    }

    private Map<String, Long> counts(List<String> entities) {
        Map<String, Long> counts = new TreeMap<>();
        if (entities.isEmpty()) {
            return counts;
        }
        CounterSource.Selection all =
                new CounterSource.Selection(null, List.of(), LocalDate.EPOCH, LocalDate.of(2100, 1, 1));
        new StoreReader(real, SETTINGS).read(entities, all, new CounterSource.Visitor() {
            private String entity;

            @Override
            public void beginEntity(String id) {
                entity = id;
            }

            @Override
            public void add(Series series, int period, long addend) {
                counts.merge(Oracle.counter(entity, series.event(), period), addend, Long::sum);
            }

            @Override
            public void endEntity() {}
        });
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    private void settle() {
        for (int step = 0; step < 8 || !check(); step++) {
            assertThat(step)
                    .as("steps until every shard is at the end of the log")
                    .isLessThan(200);
            nowMillis += 4_000;
            endPause();
            workers.get(0).step();
        }
    }

    private static MappingDecoders decoders(SimMapping mapping) {
        return new MappingDecoders(mapping.name(), SimMapping::valueOf);
    }

    /** A poll loop that has every partition, and opens the store again when it has moved, as a worker does. */
    private final class Counter implements BackgroundExecutor {
        private final SimMapping mapping;
        Shards shards;
        private PollLoop loop;

        Counter(SimMapping mapping, Shards shards) {
            this.mapping = mapping;
            open(shards);
        }

        private void open(Shards opened) {
            shards = opened;
            Source source = new Source();
            loop = new PollLoop(
                    new PollLoop.Parts(
                            shards,
                            log,
                            source,
                            letters -> letters.forEach(log::deadLetter),
                            decoders(mapping),
                            new MaintenanceScheduler(shards, clock),
                            new IngestMeters(new MetricRegistry()),
                            this,
                            clock,
                            clock::millis),
                    new BatchLimits(Duration.ofMillis(100), Duration.ofSeconds(5), 1_000, 1 << 20, 1 << 20),
                    false);
            source.subscribe(loop);
        }

        void step() {
            try {
                loop.step();
            } catch (StoreMovedException moved) {
                StoreOpener.follow(moved);
                Integer count = shardCounts.get(StoreLocation.current(real, SETTINGS)
                        .location()
                        .generation()
                        .number());
                open(StoreOpener.open(
                        real,
                        new StoreSettings("sim", null, null, count, List.of(), null),
                        log,
                        new StartPosition.Earliest()));
            }
        }

        void catchUp() {
            TopicLog.Bounds target = log.bounds();
            for (int step = 0; step < 100; step++) {
                nowMillis += 4_000;
                loop.step();
                StoreSnapshot snapshot = new StoreSnapshot(shards, log);
                if (target.extents().entrySet().stream()
                        .allMatch(end -> snapshot.isCountedUpTo(
                                end.getKey(), end.getValue().end()))) {
                    return;
                }
            }
            throw new UnavailableException("the new generation does not catch up");
        }

        @Override
        public void start(Runnable task) {
            task.run();
        }

        @Override
        public boolean awaitIdle(Duration timeout) {
            return true;
        }
    }

    private final class Source implements BoundedSource {
        private final Map<Partition, Long> next = new HashMap<>();
        private final Map<Partition, Long> stops = new HashMap<>();

        @Override
        public void subscribe(Listener listener) {
            listener.assigned(log.partitions());
        }

        @Override
        public List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout) {
            List<PartitionRecords> slices = new ArrayList<>();
            for (Partition partition : log.partitions()) {
                long to = Math.min(log.end(partition), stops.getOrDefault(partition, Long.MAX_VALUE));
                if (wanted.contains(partition) && next.get(partition) < to) {
                    slices.add(log.slice(partition, next.put(partition, to), to));
                }
            }
            return slices;
        }

        @Override
        public void seek(Partition partition, long offset, int epoch) {
            next.put(partition, offset);
        }

        @Override
        public void stopAt(Partition partition, long offset) {
            stops.put(partition, offset);
        }

        @Override
        public void commit(Map<Partition, Long> offsets, boolean wait) {}
    }
}
