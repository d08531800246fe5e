package dev.tally.benchmarks.harness;

import dev.tally.benchmarks.workload.Checksum;
import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.local.LocalRedis;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.store.StoreReader;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.leaders.LeaderMaintenance;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a store that has the default settings, through Tally's own reader. */
public final class TallyStore implements AutoCloseable {
    private final Redis redis;
    private final StoreSettings settings;
    private final StoreReader reader;

    public TallyStore(LocalRedis server, String name) {
        this(server, name, null);
    }

    public TallyStore(LocalRedis server, String name, @Nullable Integer shards) {
        redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(server.url())), false, null));
        settings = new StoreSettings(name, null, null, shards, List.of(), null);
        reader = new StoreReader(redis, settings);
    }

    public Redis redis() {
        return redis;
    }

    public StoreSettings settings() {
        return settings;
    }

    public void sealBefore(LocalDate day) {
        Shards shards = Shards.find(redis(), settings()).orElseThrow();
        int first = shards.layout().periods().first(day);
        Sealer sealer = new Sealer(shards);
        for (long moved = 1; moved > 0; ) {
            moved = ShardInventory.ofAll(shards).stream()
                    .mapToLong(inventory -> sealer.seal(inventory, period -> period < first))
                    .sum();
        }
    }

    /** As a worker's background pass does. */
    public void makeLeaders() {
        Shards shards = Shards.open(redis, settings);
        ShardInventory.ofAll(shards).parallelStream()
                .forEach(inventory -> new LeaderMaintenance(shards, () -> false).build(List.of(inventory)));
    }

    public CounterSource reader() {
        return reader;
    }

    /** Of every counter between the dates. */
    public Checksum.Value checksum(LocalDate from, LocalDate to) {
        Summing sum = new Summing(reader.periods());
        reader.scan(new Selection(null, List.of(), from, to), sum);
        return sum.counts.value();
    }

    /** The same, summed from minutes. */
    public Checksum.Value checksumOfMinutes(LocalDate from, LocalDate to) {
        Periods periods = reader.periods();
        PeriodRange minutes = new PeriodRange(periods.firstMinute(from), periods.firstMinute(to.plusDays(1)) - 1);
        Summing sum = new Summing(periods);
        reader.scan(new Selection(null, List.of(), Map.of(), from, to, minutes), sum);
        return sum.counts.value();
    }

    public Checksum.Value checksum(List<String> entities, LocalDate from, LocalDate to) {
        Summing sum = new Summing(reader.periods());
        reader.read(entities, new Selection(null, List.of(), from, to), sum);
        return sum.counts.value();
    }

    @Override
    public void close() {
        redis.close();
    }

    private static final class Summing implements CounterSource.Visitor {
        private final Checksum counts = new Checksum();
        private final Periods periods;
        private String entity = "";

        Summing(Periods periods) {
            this.periods = periods;
        }

        @Override
        public void beginEntity(String next) {
            entity = next;
        }

        @Override
        public void add(Series series, int period, long addend) {
            counts.add(entity, series.event(), (int) periods.date(period).toEpochDay(), addend);
        }

        @Override
        public void endEntity() {}
    }
}
