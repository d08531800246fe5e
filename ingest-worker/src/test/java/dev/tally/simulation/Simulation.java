package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.resume.LossAcceptance;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.ingest.resume.StoreOpener;
import dev.tally.it.StoredSketches;
import dev.tally.redis.ScriptRunner;
import dev.tally.simulation.Oracle.Claim;
import dev.tally.store.StoreKeys;
import dev.tally.store.StoreReader;
import dev.tally.store.erase.ShardPurge;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.read.CounterSource;
import dev.tally.store.seal.Sealer;
import dev.tally.store.seal.VisitSealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import redis.clients.jedis.Jedis;

/** One seeded schedule. After every write to a shard, its counters and sketches must be those of its records below its offsets. */
final class Simulation {
    private static final int ACTIONS = 96;
    private static final int MAX_STALL_DEPTH = 2;
    private static final int MAX_CALM_STEPS = 200;

    final Random random;
    final StoreSettings settings = new StoreSettings("sim", null, null, 3, List.of(), null);
    final Layout layout = Layout.forNewStore(settings);
    final SimLog log;
    final SimRedis redis;
    final SimRegistry registry;

    private final Jedis raw;
    private final Shards shards;
    private final StoreReader reader;
    private final Oracle oracle;
    private final Oracle minuteOracle;
    private final boolean keepsMinutes;
    private final List<String> metaKeys;
    private final List<SimWorker> workers = new ArrayList<>();
    private final Map<Partition, SimWorker> owners = new HashMap<>();

    private final boolean replays;
    private final SimErasures erasures;

    private long nowMillis = Instant.parse("2026-01-10T00:00:00Z").toEpochMilli();
    private int stallDepth;

    /** How many counters of minutes have been compared. */
    long minutesChecked;

    private boolean calm;
    private boolean redisLostData;
    private boolean logLostData;

    Simulation(long seed, ScriptRunner real, Jedis raw) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.raw = raw;
        raw.flushAll();
        log = new SimLog(clock());
        redis = new SimRedis(this, real, raw);
        shards = StoreOpener.open(real, settings, log, new StartPosition.Earliest());
        reader = new StoreReader(real, settings);
        oracle = new Oracle(log, layout.shards(), SimRecord::day);
        minuteOracle = new Oracle(log, layout.shards(), SimRecord::minute);
        keepsMinutes = seed % 3 == 0;
        erasures = new SimErasures(this, seed % 4 == 1);
        metaKeys = StoreKeys.metaKeys(shards);
        replays = random.nextInt(4) == 0;
        registry = new SimRegistry(random, random.nextInt(replays ? 2 : 4) == 0);
    }

    void run() {
        startWorker();
        startWorker();
        if (registry.isUsed() && random.nextInt(4) == 0) {
            flood();
        } else if (registry.isUsed() && random.nextInt(3) == 0) {
            restartWithoutSchemas();
        }
        if (replays) {
            replayBeforeARollback();
        } else if (random.nextInt(4) == 0) {
            handOverUnnoticed();
        }
        for (int i = 0; i < (replays ? ACTIONS / 2 : ACTIONS); i++) {
            act();
        }
        calm = true;
        registry.importAll();
        if (!replays && !erasures.isUsed() && !registry.isUsed() && random.nextInt(4) == 0) {
            loseLog();
        } else {
            settle();
            if (erasures.isUsed()) {
                finishErasures();
            }
            checkWhole();
        }
    }

    /** Names more unknown schemas than the store lists one by one. */
    private void flood() {
        for (int junk = 0; junk < 75; junk++) {
            log.produce(log.partitions().get(1), random, "junk" + junk);
        }
        settleCalmly();
    }

    /** The duplicate window is refilled while the registry lacks the schemas, and then they are back. */
    private void restartWithoutSchemas() {
        Partition partition = log.anyEventPartition(random);
        registry.importAll();
        for (int i = 0; i < 6; i++) {
            log.produce(partition, random, "7");
        }
        settleCalmly();
        registry.loseAll();
        workers.clear();
        startWorker();
        stepCalmly(workers.get(0), 3);
        registry.importAll();
        for (int i = 0; i < 6; i++) {
            log.produce(partition, random, "7");
        }
        settleCalmly();
        startWorker();
    }

    /** A worker that has only the replay topic takes up copies, and the whole store may go back past their originals. */
    private void replayBeforeARollback() {
        settleCalmly();
        redis.snapshotWhole();
        for (int i = 0; i < 12; i++) {
            log.produce(log.anyEventPartition(random), random, registry.anySchema());
        }
        settleCalmly();
        log.replayLetters();
        workers.clear();
        startWorker();
        startWorker();
        log.partitions().forEach(each -> owners.put(each, workers.get(each.equals(SimLog.REPLAY) ? 0 : 1)));
        stepCalmly(workers.get(0), random.nextInt(4));
        if (random.nextBoolean()) {
            redisLostData = true;
            redis.rollBackWhole();
        }
    }

    /** A quiet partition changes hands, and its former owner flushes between the new one's resume and its claim. */
    private void handOverUnnoticed() {
        settleCalmly();
        Partition partition = log.anyEventPartition(random);
        SimWorker former = owners.get(partition);
        former.unaware = true;
        startWorker();
        SimWorker next = workers.get(workers.size() - 1);
        owners.put(partition, next);
        stepCalmly(next, 2 + random.nextInt(2));
        for (SimWorker each : List.of(former, next, former)) {
            for (int i = 0; i < 4; i++) {
                log.produce(partition, random, registry.anySchema());
            }
            nowMillis += 200;
            stepCalmly(each, 3);
        }
        former.unaware = false;
    }

    private void stepCalmly(SimWorker worker, int steps) {
        calm = true;
        for (int i = 0; i < steps; i++) {
            worker.step();
            worker.runTask();
        }
        calm = false;
    }

    private void settleCalmly() {
        calm = true;
        settle();
        calm = false;
    }

    private void act() {
        nowMillis += random.nextInt(10) == 0 ? 3_000 : random.nextInt(120);
        registry.drift();
        erasures.act();
        SimWorker worker = workers.get(random.nextInt(workers.size()));
        int roll = random.nextInt(100);
        if (roll < 40) {
            worker.step();
            if (random.nextBoolean()) {
                worker.runTask();
            }
        } else if (roll < 55) {
            worker.runTask();
        } else if (roll < 72) {
            Partition partition = log.anyEventPartition(random);
            for (int i = random.nextInt(4); i >= 0; i--) {
                log.produce(partition, random, registry.anySchema());
            }
        } else if (roll < 80) {
            disturbGroup(worker);
        } else if (roll < 92) {
            disturbRedis();
        } else if (roll < 96) {
            seal();
        } else {
            disturbLog();
        }
    }

    private void disturbGroup(SimWorker worker) {
        switch (random.nextInt(4)) {
            case 0 -> worker.dead = true;
            case 1 -> worker.shutDown();
            default ->
                owners.put(log.partitions().get(random.nextInt(log.partitions().size())), worker);
        }
        if (worker.dead && workers.remove(worker)) {
            startWorker();
        }
    }

    private void disturbRedis() {
        if (replays && random.nextInt(5) == 0) {
            redisLostData = true;
            redis.rollBackWhole();
            return;
        }
        String metaKey = metaKeys.get(random.nextInt(metaKeys.size()));
        int roll = random.nextInt(12);
        if (roll < 5) {
            redis.snapshot(metaKey);
        } else if (roll < 9) {
            redis.deliverLateRequest();
        } else {
            redisLostData = true;
            if (roll < 11) {
                redis.rollBack(metaKey);
            } else {
                redis.loseKey(metaKey);
            }
            checkShard(metaKey);
        }
    }

    private void disturbLog() {
        if (replays && random.nextBoolean()) {
            log.replayLetters();
        } else if (random.nextInt(4) == 0 && log.partitions().size() < 4) {
            log.addPartition();
        } else {
            log.electLeader();
        }
    }

    private void seal() {
        ShardInventory inventory = ShardInventory.ofAll(shards).get(random.nextInt(metaKeys.size()));
        int spared = SimLog.FIRST_DAY + random.nextInt(8);
        try {
            Shards faulty = new Shards(redis.asSeenBy(() -> false), settings, layout);
            if (random.nextBoolean()) {
                new Sealer(faulty).seal(inventory, period -> layout.periods().stored(period) != spared);
            } else {
                inventory.sketchMonths().stream()
                        .distinct()
                        .forEach(month -> VisitSealer.seal(faulty, inventory.shard(), month, () -> false));
            }
        } catch (UnavailableException cutShort) {
            // A sealer may be cut at any point.
        }
        checkShard(metaKeys.get(inventory.shard()));
    }

    private void startWorker() {
        workers.add(new SimWorker(this, random.nextBoolean() ? SimMapping.FIRST : SimMapping.SECOND));
    }

    /** Workers differ: the windows end before, within and after the log's days, and some workers have none. */
    StoreSettings workerSettings() {
        int days = keepsMinutes ? new int[] {-1, 0, 9, 10, 12, 12}[random.nextInt(6)] : -1;
        return new StoreSettings("sim", null, null, 3, List.of(), null, null, days < 0 ? null : Duration.ofDays(days));
    }

    /** Holds up the caller while the rest of the world goes on. */
    void stall() {
        if (stallDepth < MAX_STALL_DEPTH && faultChance(25)) {
            stallDepth++;
            for (int i = random.nextInt(10); i >= 0; i--) {
                act();
            }
            stallDepth--;
        }
    }

    boolean faultChance(int oneIn) {
        return !calm && random.nextInt(oneIn) == 0;
    }

    boolean isCalm() {
        return calm;
    }

    InstantSource clock() {
        return () -> Instant.ofEpochMilli(nowMillis);
    }

    List<Partition> partitionsOf(SimWorker worker) {
        for (Partition partition : log.partitions()) {
            if (!workers.contains(owners.get(partition))) {
                owners.put(partition, workers.get(random.nextInt(workers.size())));
            }
        }
        return log.partitions().stream()
                .filter(each -> owners.get(each).equals(worker))
                .toList();
    }

    /** Unless Redis has lost data, no shard may lack an increment of a committed record. */
    void onCommit(Map<Partition, Long> offsets) {
        // Only a shard that has passed a record tells whether the registry refused it.
        if (redisLostData || logLostData || registry.isUsed() || erasures.isUsed()) {
            return;
        }
        for (int shard = 0; shard < metaKeys.size(); shard++) {
            Map<String, String> meta = meta(shard);
            for (Partition partition :
                    log.partitions().subList(1, log.partitions().size())) {
                Claim claim = Claim.of(meta, partition);
                long committed = offsets.getOrDefault(partition, 0L);
                // A newer owner may have given the offsets that no shard has passed to another mapping.
                if (committed > claim.offset()
                        && claim.mappings().size() == 1
                        && meta.keySet().stream()
                                        .filter(field -> field.startsWith("mapping:"))
                                        .count()
                                == 1) {
                    Map<String, Long> lacking = new TreeMap<>();
                    oracle.count(
                            shard,
                            partition,
                            claim.offset(),
                            new Claim(committed, claim.mappings(), ""),
                            meta,
                            lacking);
                    assertThat(lacking)
                            .as("committed before shard %d had them", shard)
                            .isEmpty();
                }
            }
        }
    }

    void checkShard(String metaKey) {
        int shard = metaKeys.indexOf(metaKey);
        Map<String, String> meta = meta(shard);
        if (!logLostData && meta.containsKey("layout") && isIntact(metaKey, meta)) {

            Map<String, Long> expected = new TreeMap<>();
            for (Partition partition : log.partitions()) {
                oracle.count(shard, partition, 0, Claim.of(meta, partition), meta, expected);
            }
            expected.putAll(oracle.breakdown(shard, meta));
            erasures.assertCounters(
                    counts(shard, null, Map.of(SimMapping.BREAKDOWN, Set.of())),
                    expected,
                    meta,
                    day -> day,
                    "shard " + shard);
            erasures.assertSketches(StoredSketches.read(raw, metaKey), oracle.sketches(shard, meta), meta);
            if (keepsMinutes) {
                checkMinutes(shard, meta);
            }
        }
    }

    /** Every minute that the shard claims to have whole must be exact. */
    private void checkMinutes(int shard, Map<String, String> meta) {
        long first = Long.parseLong(meta.get("minutesFrom")) / 60_000;
        Map<String, Long> expected = new TreeMap<>();
        for (Partition partition : log.partitions()) {
            minuteOracle.count(shard, partition, 0, Claim.of(meta, partition), meta, expected);
        }
        expected.keySet().removeIf(counter -> Long.parseLong(counter.substring(counter.lastIndexOf('/') + 1)) < first);
        PeriodRange minutes = new PeriodRange(Periods.minuteAt(first * 60_000), Periods.minuteAt(Long.MAX_VALUE));
        erasures.assertCounters(
                counts(shard, minutes), expected, meta, minute -> minute / (24 * 60), "minutes of shard " + shard);
        minutesChecked += expected.size();
    }

    private boolean isIntact(String metaKey, Map<String, String> meta) {
        String[] keys = meta.getOrDefault("keys", "")
                .replace(" ", "\n")
                .lines()
                .map(name -> metaKey.replace("meta", name))
                .toArray(String[]::new);
        return keys.length == 0 || raw.exists(keys) == keys.length;
    }

    /** With the leases' offsets in place of the positions that they supersede, as the format's reference has it. */
    private Map<String, String> meta(int shard) {
        Map<String, String> meta = new HashMap<>(raw.hgetAll(metaKeys.get(shard)));
        Set<String> leased = new HashSet<>();
        for (String line : meta.getOrDefault("leases", "").lines().toList()) {
            String[] words = line.split(" ", -1);
            String offsets = meta.get("offsets:" + words[0]);
            assertThat(meta).containsKey("sequence:" + words[0]);
            for (int i = 1; i < words.length; i++) {
                String partition = words[i].split("=", -1)[0];
                assertThat(leased.add(partition))
                        .as("%s is in one lease of %s", partition, meta)
                        .isTrue();
                if (offsets != null) {
                    meta.put("position:" + partition, offsets.split(" ", -1)[i - 1].replace(':', ' '));
                }
            }
        }
        assertThat(meta.keySet().stream().filter(field -> field.startsWith("sequence:")))
                .as("no lease outlives its line")
                .hasSize((int) meta.getOrDefault("leases", "").lines().count());
        return meta;
    }

    private Map<String, Long> counts(int shard) {
        return counts(shard, null);
    }

    private Map<String, Long> counts(int shard, PeriodRange minutes) {
        return counts(shard, minutes, Map.of());
    }

    private Map<String, Long> counts(int shard, PeriodRange minutes, Map<String, Set<String>> breakdowns) {
        int epoch = minutes == null ? 0 : Periods.minuteAt(0);
        Map<String, Long> counts = new TreeMap<>();
        List<String> entities = SimLog.ENTITIES.stream()
                .filter(entity -> oracle.shardOf(entity) == shard)
                .toList();
        CounterSource.Selection all = new CounterSource.Selection(
                null, List.of(), Map.of(), LocalDate.EPOCH, LocalDate.of(2100, 1, 1), minutes, breakdowns);
        reader.read(entities, all, new CounterSource.Visitor() {
            private String entity;

            @Override
            public void beginEntity(String id) {
                entity = id;
            }

            @Override
            public void add(Series series, int period, long addend) {
                counts.merge(Oracle.counter(entity, series.event(), period - epoch), addend, Long::sum);
            }

            @Override
            public void addValue(Series series, String field, String value, int period, long addend) {
                counts.merge(Oracle.counter(entity, series.event() + "=" + value, period), addend, Long::sum);
            }

            @Override
            public void endEntity() {}
        });
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    private void stepUntil(String what, BooleanSupplier done) {
        for (int step = 0; !done.getAsBoolean(); step++) {
            assertThat(step).as("steps until " + what).isLessThan(MAX_CALM_STEPS);
            nowMillis += 1_000;
            for (SimWorker worker : workers) {
                worker.step();
                worker.runTask();
            }
        }
    }

    private void settle() {
        stepUntil("every shard is at the end of the log", () -> {
            for (int shard = 0; shard < metaKeys.size(); shard++) {
                Map<String, String> meta = meta(shard);
                for (Partition partition : log.partitions()) {
                    Claim claim = Claim.of(meta, partition);
                    if (claim.offset() != log.end(partition)
                            || claim.mappings().isEmpty()
                            || !claim.mappings()
                                    .equals(Claim.of(meta(0), partition).mappings())) {
                        return false;
                    }
                }
                if (!isIntact(metaKeys.get(shard), meta)) {
                    return false;
                }
            }
            return true;
        });
    }

    /** A worker's resume must bring every shard to the log's erasures, and the totals must then be those of what is left. */
    private void finishErasures() {
        workers.clear();
        startWorker();
        stepCalmly(workers.get(0), 3);
        calm = true;
        settle();
        assertThat(ShardPurge.purgeAll(shards, () -> false)).isEmpty();
        Map<String, Long> totals = new TreeMap<>();
        for (int shard = 0; shard < metaKeys.size(); shard++) {
            assertThat(meta(shard).getOrDefault("erased", "")).isEqualTo(log.erasures.version());
            counts(shard)
                    .forEach((counter, count) ->
                            totals.merge(counter.substring(counter.indexOf('/')), count, Long::sum));
        }
        totals.values().removeIf(count -> count == 0);
        assertThat(erasures.readTotals(reader)).as("the totals").isEqualTo(totals);
    }

    /** All shards must agree on each record by now, and what they reject must be a dead letter. */
    private void checkWhole() {
        metaKeys.forEach(this::checkShard);
        List<Map<String, String>> all = List.of(meta(0), meta(1), meta(2));
        Map<String, String> meta = all.get(0);
        for (Partition partition : log.partitions()) {
            Claim claim = Claim.of(meta, partition);
            for (long offset = 0; offset < log.end(partition); offset++) {
                SimRecord record = log.at(partition, offset);
                for (int shard = 1; record != null && shard < all.size(); shard++) {
                    assertThat(Claim.of(all.get(shard), partition).eventOf(record, offset))
                            .as("shard %d's verdict on %s@%d", shard, partition, offset)
                            .isEqualTo(claim.eventOf(record, offset));
                }
                if (record != null
                        && claim.eventOf(record, offset) == null
                        && !oracle.isCountedAtOrigin(record, meta)) {
                    assertThat(log.letters).containsKey(partition + "@" + offset);
                }
            }
        }
    }

    /** The log loses its head or its tail while no worker runs. If a shard needs that part, an operator must accept. */
    private void loseLog() {
        settle();
        workers.clear();
        redis.rollBack(metaKeys.get(random.nextInt(metaKeys.size())));
        List<Map<String, Long>> expected = new ArrayList<>();
        for (int shard = 0; shard < metaKeys.size(); shard++) {
            Map<String, String> meta = meta(shard);
            if (!meta.containsKey("layout")
                    || !isIntact(metaKeys.get(shard), meta)
                    || !agrees(meta, meta((shard + 1) % 3))) {
                return;
            }
            expected.add(counts(shard));
        }
        logLostData = true;
        Partition victim = log.anyEventPartition(random);
        int cut = random.nextInt((int) log.end(victim) + 1);
        boolean truncates = random.nextBoolean();
        if (truncates) {
            log.truncate(victim, cut);
        } else {
            log.trim(victim, cut);
        }
        for (int i = random.nextInt(30); i > 0; i--) {
            log.produce(victim, random, null);
        }
        List<Map<String, String>> before = List.of(meta(0), meta(1), meta(2));
        startWorker();
        if (before.stream()
                .map(meta -> Claim.of(meta, victim).offset())
                .anyMatch(at -> truncates ? at > cut : at < cut)) {
            stepUntil(
                    victim + " stops",
                    () -> workers.get(0).loop.progress().stopped().containsKey(victim));
            assertThat(LossAcceptance.acceptAll(shards, log)).isNotEmpty();
        }
        settle();
        for (int shard = 0; shard < metaKeys.size(); shard++) {
            for (Partition partition : log.partitions()) {
                long stood = Claim.of(before.get(shard), partition).offset();
                long from = !partition.equals(victim) ? stood : truncates ? Math.min(stood, cut) : Math.max(stood, cut);
                oracle.count(shard, partition, from, Claim.of(meta(shard), partition), Map.of(), expected.get(shard));
            }
            assertThat(counts(shard))
                    .as("shard %d after the log lost records", shard)
                    .isEqualTo(expected.get(shard));
        }
    }

    /** A shard that disagrees with another on a mapping is recounted, which the caller's sums do not allow for. */
    private boolean agrees(Map<String, String> one, Map<String, String> other) {
        return log.partitions().stream().allMatch(partition -> {
            Claim a = Claim.of(one, partition);
            Claim b = Claim.of(other, partition);
            long both = Math.min(a.offset(), b.offset());
            return a.mappings().headMap(both).equals(b.mappings().headMap(both));
        });
    }
}
