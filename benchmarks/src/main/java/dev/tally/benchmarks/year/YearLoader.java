package dev.tally.benchmarks.year;

import dev.tally.batch.Batch;
import dev.tally.benchmarks.harness.DirectWriter;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.event.Increments;
import dev.tally.event.Series;
import dev.tally.event.Sharding;
import dev.tally.store.format.Layout;
import dev.tally.store.seal.SealedMonthWriter;
import dev.tally.store.shard.Shards;
import java.nio.charset.StandardCharsets;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Puts a year into a store as a worker would have left it: the newest day live, the others sealed, and leaders. */
public final class YearLoader {
    private static final int LIVE_DAY = Year.DAYS - 1;
    private static final int CHECKED_LISTINGS = 1_000;
    private static final List<String> SERIES = Listings.EVENTS.stream()
            .map(event -> new Series(Series.DEFAULT_KIND, event).text())
            .toList();

    private final Year year;
    private final Shards shards;
    private final DirectWriter writer;

    private YearLoader(Year year, Shards shards) {
        this.year = year;
        this.shards = shards;
        writer = new DirectWriter(shards);
    }

    /** Makes the store if need be, reads some listings back, and returns the number of non-zero counters. */
    public static long load(Year year, TallyStore store) {
        long counters = loadWithoutLeaders(year, store);
        store.makeLeaders();
        return counters;
    }

    static long loadWithoutLeaders(Year year, TallyStore store) {
        Shards shards = new Shards(store.redis(), store.settings(), Layout.forNewStore(store.settings()));
        Sharding sharding = shards.layout().sharding();
        Map<Integer, List<Integer>> byShard = IntStream.range(0, year.listings())
                .boxed()
                .collect(Collectors.groupingBy(
                        listing -> sharding.shardOf(year.ids().of(listing))));
        YearLoader loader = new YearLoader(year, shards);
        long counters = byShard.entrySet().parallelStream()
                .mapToLong(shard -> loader.loadShard(shard.getKey(), shard.getValue()))
                .sum();
        check(year, store);
        return counters;
    }

    static void check(Year year, TallyStore store) {
        int stride = Math.max(1, year.listings() / CHECKED_LISTINGS);
        List<Integer> listings = IntStream.iterate(0, listing -> listing < year.listings(), listing -> listing + stride)
                .boxed()
                .toList();
        store.checksum(listings.stream().map(year.ids()::of).toList(), year.date(0), year.lastDay())
                .mustEqual(year.checksum(listings), "The store");
    }

    private long loadShard(int shard, List<Integer> listings) {
        // By the year's day on which each month begins, which is before 0 for the first.
        Map<Integer, SealedMonthWriter> months = new LinkedHashMap<>();
        for (int day = 0; day < LIVE_DAY; day++) {
            YearMonth month = YearMonth.from(year.date(day));
            months.computeIfAbsent(
                    (int) ChronoUnit.DAYS.between(year.date(0), month.atDay(1)),
                    absent -> new SealedMonthWriter(shards, shard, month, SERIES));
        }
        Batch live = new Batch(shards.layout().periods(), shards.layout().shards(), Integer.MAX_VALUE, Long.MAX_VALUE);
        Increments increment = new Increments();
        long counters = 0;
        for (int listing : listings) {
            String id = year.ids().of(listing);
            int[][] counts = year.counts(listing);
            months.forEach((first, month) -> month.add(
                    id, (event, day) -> first + day < 0 || first + day >= LIVE_DAY ? 0 : counts[event][first + day]));
            for (int event = 0; event < counts.length; event++) {
                counters += nonZero(counts[event]);
                if (counts[event][LIVE_DAY] != 0) {
                    fill(increment, id, SERIES.get(event), counts[event][LIVE_DAY]);
                    live.add(shard, increment, 0);
                }
            }
        }
        months.values().forEach(SealedMonthWriter::finish);
        writer.flush(live);
        return counters;
    }

    private void fill(Increments increment, String id, String series, long count) {
        byte[] text = (id + series).getBytes(StandardCharsets.US_ASCII);
        increment.clear();
        increment.appendText(text, 0, text.length);
        increment.add(
                0,
                id.length(),
                id.length(),
                series.length(),
                year.lastDay().toEpochDay() * WorkloadRecords.DAY_MILLIS,
                count);
    }

    private static int nonZero(int[] counts) {
        int found = 0;
        for (int count : counts) {
            found += Integer.signum(count);
        }
        return found;
    }
}
