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
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.StoreReader;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.BackfillWriter;
import dev.tally.store.write.ShardTransaction;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** A two-shard store on a Redis of its own, written without Kafka, with an independent count of what went in. */
public final class TestStore implements AutoCloseable {
    public static final CounterSource.Selection ALL =
            new CounterSource.Selection(null, List.of(), Periods.FIRST_DATE, Periods.LAST_DATE);

    public final LocalRedis server = LocalRedis.start("--appendonly", "no");
    public final Jedis raw = server.connect();
    public final Redis redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(server.url())), false, null));
    public final Map<String, BigInteger> expected = new TreeMap<>();
    public final Shards shards;
    public final Batch batch;
    public final StoreReader reader;

    private final Increments record = new Increments();

    public TestStore(Integer retentionMonths) {
        StoreSettings settings = new StoreSettings("tally", null, Resolution.DAY, 2, List.of(), retentionMonths);
        shards = new Shards(redis, settings, Layout.forNewStore(settings));
        batch = new Batch(shards.layout().periods(), 2, Integer.MAX_VALUE, Long.MAX_VALUE);
        reader = new StoreReader(redis, settings);
        apply(shard -> {
            ShardTransaction transaction = ShardTransaction.create(shards, shard, StoreOrigin.UNKNOWN);
            transaction.awaitPartition(new Partition("events", 0));
            transaction.markFresh(new Partition("events", 0), Instant.now());
            return transaction;
        });
    }

    public void add(String entity, String event, LocalDate day, long count) {
        byte[] id = entity.getBytes(UTF_8);
        byte[] series = ("entity\t" + event).getBytes(UTF_8);
        record.clear();
        int idStart = record.appendText(id, 0, id.length);
        long time = day.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
        record.add(idStart, id.length, record.appendText(series, 0, series.length), series.length, time, count);
        batch.add(shards.layout().sharding().shardOf(entity), record, 0);
        expected.merge(entity + " " + event + " " + day, BigInteger.valueOf(count), BigInteger::add);
    }

    /** Returns how many increments were parked. */
    public long flush() {
        long parked = apply(shard -> {
            ShardTransaction transaction = new ShardTransaction(shards, shard);
            transaction.count(batch);
            return transaction;
        });
        batch.clear();
        return parked;
    }

    /** Flushes as a backfill does, with every period taken for old. Returns how many sums it sealed. */
    public long backfill(Shards through) {
        List<ShardTransaction> steps = shards.all().stream()
                .map(shard -> new ShardTransaction(shards, shard))
                .toList();
        steps.forEach(transaction -> transaction.count(batch));
        ShardTransaction.Outcome outcome = BackfillWriter.applyAll(through, steps, batch, period -> true);
        assertThat(outcome.refused()).isZero();
        assertThat(outcome.parked()).isZero();
        batch.clear();
        return outcome.sealed();
    }

    private long apply(Function<Integer, ShardTransaction> steps) {
        ShardTransaction.Outcome outcome = ShardTransaction.applyAll(
                shards, shards.all().stream().map(steps).toList());
        assertThat(outcome.refused()).isZero();
        return outcome.parked();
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
                String counter = entity + " " + series.event() + " " + LocalDate.ofEpochDay(period);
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
