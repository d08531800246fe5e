package dev.tally.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.batch.Batch;
import dev.tally.event.Increments;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.local.LocalRedis;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.Layout;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.read.CounterSource;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.FlushOutcome;
import dev.tally.store.write.Lease;
import dev.tally.store.write.ShardTransaction;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import redis.clients.jedis.Jedis;

/** A two-shard store on a Redis of its own, written without Kafka, with an independent count of what went in. */
public final class TestStore implements AutoCloseable {
    public static final CounterSource.Selection ALL =
            new CounterSource.Selection(null, List.of(), Periods.FIRST_DATE, Periods.LAST_DATE);

    public static final Position START = new Position(0, Position.NO_EPOCH, MappingHistory.of("topic"));
    private static final Partition FLUSHED = new Partition("flushed", 0);
    private static final Partition BACKFILLED = new Partition("backfilled", 0);

    public final LocalRedis server = LocalRedis.start("--appendonly", "no");
    public final Jedis raw = server.connect();
    public final Redis redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(server.url())), false, null));
    public final Map<String, BigInteger> expected = new TreeMap<>();
    public final Shards shards;
    public final Batch batch;
    public final StoreReader reader;

    private final Increments record = new Increments();
    private Lease lease;

    public TestStore(Integer retentionMonths) {
        StoreSettings settings = new StoreSettings("tally", null, Resolution.DAY, 2, List.of(), retentionMonths);
        shards = new Shards(redis, settings, Layout.forNewStore(settings));
        batch = new Batch(shards.layout().periods(), 2, Integer.MAX_VALUE, Long.MAX_VALUE);
        reader = new StoreReader(redis, settings);
        create();
    }

    /** Makes the shards, as caught up. The next flush claims anew, so a test may replace them first. */
    public void create() {
        assertThat(ShardTransaction.applyAll(
                        shards,
                        shards.all().stream()
                                .map(shard -> ShardTransaction.create(shards, shard, StoreOrigin.UNKNOWN))
                                .toList()))
                .isZero();
        flush(claim(shards, List.of(FLUSHED)), null);
        lease = null;
    }

    /** The next flush claims anew, as a worker's does once its lease has been ended. */
    public void resume() {
        lease = null;
    }

    /** From wherever each shard stands. */
    public Lease claim(Shards through, List<Partition> partitions) {
        Map<Partition, List<Position>> positions = new LinkedHashMap<>();
        List<ShardState> states = ShardState.ofAll(shards);
        for (Partition partition : partitions) {
            states.stream()
                    .filter(state -> !state.positions().containsKey(partition))
                    .forEach(state -> {
                        ShardTransaction start = new ShardTransaction(shards, state.shard());
                        start.move(partition, null, START);
                        ShardTransaction.applyAll(shards, List.of(start));
                    });
            positions.put(
                    partition,
                    states.stream()
                            .map(state -> state.positions().getOrDefault(partition, START))
                            .toList());
        }
        return Lease.claim(through, positions).orElseThrow();
    }

    public void add(String entity, String event, LocalDate day, long count) {
        addToBatch(entity, new Series("entity", event), day, count);
        expected.merge(entity + " " + event + " " + day, BigInteger.valueOf(count), BigInteger::add);
    }

    /** Adds to a breakdown, and not to the entity's own count. */
    public void addValue(String entity, String event, String field, String value, LocalDate day, long count) {
        addToBatch(entity, new Series("entity", event).inBreakdown(field, value), day, count);
        for (String valueOrSum : List.of(value, "")) {
            expected.merge(
                    entity + " " + event + " " + field + "=" + valueOrSum + " " + day,
                    BigInteger.valueOf(count),
                    BigInteger::add);
        }
    }

    private void addToBatch(String entity, Series of, LocalDate day, long count) {
        byte[] id = entity.getBytes(UTF_8);
        byte[] series = of.text().getBytes(UTF_8);
        record.clear();
        int idStart = record.appendText(id, 0, id.length);
        long time = day.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
        record.add(idStart, id.length, record.appendText(series, 0, series.length), series.length, time, count);
        batch.add(shards.layout().sharding().shardOf(entity), record, 0);
    }

    /** Returns how many increments were parked. */
    public long flush() {
        FlushOutcome outcome = tryFlush(null);
        assertThat(outcome.refused()).isZero();
        batch.clear();
        return outcome.parked();
    }

    /** Leaves the batch as it is. */
    public FlushOutcome tryFlush(IntPredicate backfilled) {
        Lease current = lease == null ? claim(shards, List.of(FLUSHED)) : lease;
        lease = null;
        FlushOutcome outcome = flush(current, backfilled);
        lease = outcome.refused() == 0 ? current : null;
        return outcome;
    }

    /** Flushes as a backfill does, with every period taken for old. Returns how many sums it sealed. */
    public long backfill(Shards through) {
        return backfill(claimForBackfill(through));
    }

    public Lease claimForBackfill(Shards through) {
        return claim(through, List.of(BACKFILLED));
    }

    public long backfill(Lease under) {
        FlushOutcome outcome = flush(under, period -> true);
        assertThat(outcome.refused()).isZero();
        assertThat(outcome.parked()).isZero();
        batch.clear();
        return outcome.sealed();
    }

    private FlushOutcome flush(Lease under, IntPredicate backfilled) {
        return under.flush(batch, new Lease.Progress(List.of(START), Instant.now(), true), backfilled);
    }

    public void sealAll() {
        ShardInventory.ofAll(shards).forEach(inventory -> new Sealer(shards).seal(inventory, period -> true));
    }

    public void assertExact() {
        expected.values().removeIf(sum -> sum.signum() == 0);
        assertThat(collect(visitor -> reader.scan(ALL, visitor))).isEqualTo(expected);
    }

    public Map<String, BigInteger> collect(Function<CounterSource.Visitor, Coverage> reading) {
        Map<String, BigInteger> counts = new TreeMap<>();
        var unused = reading.apply(new CounterSource.Visitor() {
            private String entity;

            @Override
            public void beginEntity(String id) {
                entity = id;
            }

            @Override
            public void add(Series series, int period, long addend) {
                String counter = entity + " " + (series.event() + " " + series.breakdown()).strip() + " "
                        + LocalDate.ofEpochDay(period);
                counts.merge(counter, BigInteger.valueOf(addend), BigInteger::add);
            }

            @Override
            public void endEntity() {}
        });
        counts.values().removeIf(sum -> sum.signum() == 0);
        return counts;
    }

    @Override
    public void close() {
        try (server;
                raw;
                redis) {
            expected.clear();
        }
    }
}
