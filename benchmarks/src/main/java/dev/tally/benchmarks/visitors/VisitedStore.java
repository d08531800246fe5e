package dev.tally.benchmarks.visitors;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.batch.Batch;
import dev.tally.benchmarks.harness.DirectWriter;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.event.HllRegisters;
import dev.tally.event.Increments;
import dev.tally.event.Sharding;
import dev.tally.ingest.flush.BatchLimits;
import dev.tally.local.LocalRedis;
import dev.tally.store.format.Layout;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.seal.VisitSealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import redis.clients.jedis.Jedis;

/** A store on a Redis of its own, which is given visitors by the worker's batch and steps, without Kafka. */
final class VisitedStore implements AutoCloseable {
    static final LocalDate FIRST_DAY = LocalDate.of(2026, 11, 1);
    private static final long FIRST_MILLIS =
            FIRST_DAY.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final long HEAP_BYTES = 4L << 30;

    private final LocalRedis server =
            LocalRedis.start("--auto-aof-rewrite-percentage", "0", "--slowlog-max-len", "100000");
    private final TallyStore store = new TallyStore(server, "tally");
    private final Jedis redis = server.connect();
    private final Shards shards;
    private final DirectWriter writer;
    private final Sharding sharding;
    private final Batch batch;
    private final Increments record = new Increments();
    private final HllRegisters marks = new HllRegisters();

    VisitedStore(int shardCount) {
        StoreSettings settings = new StoreSettings("tally", null, null, shardCount, List.of(), null);
        shards = new Shards(store.redis(), settings, Layout.forNewStore(settings));
        sharding = shards.layout().sharding();
        BatchLimits limits = BatchLimits.within(HEAP_BYTES, shardCount, Duration.ZERO, Duration.ZERO);
        batch = new Batch(shards.layout().periods(), shardCount, limits.shardLimit(), limits.textLimit());
        writer = new DirectWriter(shards);
    }

    /** Sets whom the next visits are to. */
    void at(String entity, String event, int day, boolean byDay) {
        byte[] id = entity.getBytes(UTF_8);
        byte[] series = ("listing\t" + event).getBytes(UTF_8);
        record.clear();
        record.add(
                record.appendText(id, 0, id.length),
                id.length,
                record.appendText(series, 0, series.length),
                series.length,
                FIRST_MILLIS + day * DAY_MILLIS,
                1);
        record.setVisitor(0, 0, 1, byDay);
    }

    void visit(int visitor, boolean toSite) {
        byte[] id = ("v" + visitor).getBytes(UTF_8);
        int mark = marks.of(id, 0, id.length);
        batch.addVisit(toSite ? HllRegisters.siteShard(mark, batch.shards()) : shard(), record, 0, mark, toSite);
        if (batch.isFull()) {
            flush();
        }
    }

    void count() {
        batch.add(shard(), record, 0);
    }

    private int shard() {
        return sharding.shardOf(record.text(), record.entityStart(0), record.entityLength(0));
    }

    void flush() {
        writer.flush(batch);
        batch.clear();
    }

    /** For these days merged, of an entity or, without one, of the site. */
    long estimate(List<String> entity, String event, int firstDay, int lastDay) {
        Sketch merged = new Sketch();
        Selection days = new Selection(null, List.of(event), FIRST_DAY.plusDays(firstDay), FIRST_DAY.plusDays(lastDay));
        store.reader().readSketches(entity, days, (name, sketch) -> merged.addAll(sketch));
        return merged.estimate();
    }

    long bytes() {
        flush();
        ShardInventory.ofAll(shards)
                .forEach(inventory ->
                        VisitSealer.seal(shards, inventory.shard(), YearMonth.from(FIRST_DAY), () -> false));
        redis.slowlogReset();
        return redis.keys("*:visitors:*").stream()
                .mapToLong(key -> redis.memoryUsage(key, 0))
                .sum();
    }

    Jedis redis() {
        return redis;
    }

    @Override
    public void close() {
        try (server;
                store;
                redis) {
            batch.clear();
        }
    }
}
