package dev.tally.batch;

import dev.tally.event.Increments;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The sums of one micro-batch. Adding to it allocates nothing, and it is cleared and reused after its flush. */
public final class Batch {
    /** Takes a shard's non-zero sums, one group after another, by period. A counter whose sum overflowed comes in parts. */
    public interface Visitor {
        void beginGroup(int period, byte[] series) throws IOException;

        void add(byte[] entity, int start, int length, long sum) throws IOException;

        void endGroup() throws IOException;
    }

    /** In the id under which a breakdown is summed, before its field and before a value. No UTF-8 text holds it. */
    public static final byte BREAKDOWN_SEPARATOR = (byte) 255;

    private static final int MAX_GROUPS = 50_000;
    /** Appending this much to a log of visits costs Redis less than an increment. */
    private static final int VISIT_BYTES_AN_INCREMENT = 64;

    /** Since 1972 every zone has been a whole number of these from UTC, and has changed its clocks on one. */
    private static final long QUARTER_HOUR_MILLIS = Duration.ofMinutes(15).toMillis();

    private final Periods periods;
    private final ShardTable[] tables;
    private final SeriesGroups groups = new SeriesGroups();
    private final RecentGroupCache recent = new RecentGroupCache(groups);
    private final int shardLimit;
    private final long textLimit;
    private final long[] knownQuarters = new long[1 << 16];
    private final int[] knownPeriods = new int[knownQuarters.length];
    private final SketchUpdates[] visits;
    private byte[] breakdownId = new byte[0];
    private boolean hasBreakdowns;
    private long textBytes;
    private boolean full;
    private long minutesFrom = Long.MAX_VALUE;
    private long watchedUntil = Periods.END_OF_MINUTES;
    private long newestNotByMinute = -1;

    /**
     * @param shardLimit the batch is full once a shard's step would cost this many increments
     * @param textLimit or once it holds this many bytes of long ids and names
     */
    public Batch(Periods periods, int shards, int shardLimit, long textLimit) {
        this.periods = periods;
        this.shardLimit = shardLimit;
        this.textLimit = textLimit;
        tables = new ShardTable[shards];
        Arrays.setAll(tables, shard -> new ShardTable(groups));
        visits = new SketchUpdates[shards];
        Arrays.setAll(visits, shard -> new SketchUpdates(periods));
        Arrays.fill(knownQuarters, Long.MIN_VALUE);
    }

    /**
     * From now on, increments from the first time on are summed by the minute.
     *
     * @param until {@link #minutesCompleteFrom} ignores later ones, or one clock that is years ahead would pin it
     */
    public void keepMinutes(long fromMillis, long until) {
        minutesFrom = fromMillis;
        watchedUntil = until;
    }

    /** The start of the minute after the newest increment that was summed by day or hour; 0 if none was. */
    public long minutesCompleteFrom() {
        return newestNotByMinute < 0 ? 0 : Periods.millisOfMinute(Periods.minuteAt(newestNotByMinute) + 1);
    }

    /** Adds one of a record's increments and returns its day or hour. */
    public int add(int shard, Increments record, int index) {
        long time = record.timeMillis(index);
        int period = periodAt(time);
        if (record.isBreakdown(index)) {
            addBreakdown(shard, record, index, period);
            return period;
        }
        int summedIn = period;
        if (time >= minutesFrom && time < Periods.END_OF_MINUTES) {
            summedIn = Periods.minuteAt(time);
        } else if (time < watchedUntil) {
            newestNotByMinute = Math.max(newestNotByMinute, time);
        }
        byte[] text = record.text();
        int group = recent.idOf(summedIn, text, record.seriesStart(index), record.seriesLength(index));
        queue(shard, group, text, record.entityStart(index), record.entityLength(index), record.count(index));
        return period;
    }

    /** The value moves from the series into the id, so that a million values make no more groups than one. */
    private void addBreakdown(int shard, Increments record, int index, int period) {
        byte[] text = record.text();
        int start = record.seriesStart(index);
        int equals = indexOf('=', text, start);
        int end = indexOf(Series.SEPARATOR, text, equals);
        int entityLength = record.entityLength(index);
        int length = entityLength + end - start;
        if (breakdownId.length < length + Long.BYTES) {
            breakdownId = new byte[2 * length + Long.BYTES];
        }
        System.arraycopy(text, record.entityStart(index), breakdownId, 0, entityLength);
        System.arraycopy(text, start, breakdownId, entityLength, end - start);
        int ownerLength = entityLength + equals - start;
        breakdownId[entityLength] = BREAKDOWN_SEPARATOR;
        breakdownId[ownerLength] = BREAKDOWN_SEPARATOR;
        // The tab before the series tells the group from that of the entities' own counts.
        int group = recent.idOf(period, text, end, start + record.seriesLength(index) - end);
        queue(shard, group, breakdownId, 0, length, record.count(index));
        queue(shard, group, breakdownId, 0, ownerLength, record.count(index));
        hasBreakdowns = true;
    }

    private static int indexOf(char wanted, byte[] text, int from) {
        int at = from;
        while (text[at] != wanted) {
            at++;
        }
        return at;
    }

    private void queue(int shard, int group, byte[] text, int start, int length, long count) {
        ShardTable table = tables[shard];
        int queued = table.queue(group, text, start, length, count);

        if (table.isDue(queued, shardLimit)) {
            textBytes += table.drainQueue();
            full |= table.cost() >= shardLimit || textBytes >= textLimit || groups.size() >= MAX_GROUPS;
        }
    }

    /** Adds to one counter, as {@link Visitor} gives it. */
    public void add(int shard, int period, byte[] series, byte[] entity, int start, int length, long count) {
        hasBreakdowns |= series[0] == Series.SEPARATOR;
        queue(shard, recent.idOf(period, series, 0, series.length), entity, start, length, count);
    }

    /** Adds the mark of an increment's visitor to its entity's sketch, or else to the site's. */
    public void addVisit(int shard, Increments record, int index, int mark, boolean toSite) {
        textBytes += visits[shard].add(record, index, periodAt(record.timeMillis(index)), mark, toSite);
        full |= visits[shard].bytes() / VISIT_BYTES_AN_INCREMENT >= shardLimit || textBytes >= textLimit;
    }

    public boolean hasVisits(int shard) {
        return visits[shard].bytes() > 0;
    }

    public SketchUpdates visits(int shard) {
        return visits[shard];
    }

    public int shards() {
        return tables.length;
    }

    private ShardTable settled(int shard) {
        tables[shard].drainQueue();
        return tables[shard];
    }

    private int periodAt(long timeMillis) {
        long quarter = Math.floorDiv(timeMillis, QUARTER_HOUR_MILLIS);
        int slot = (int) quarter & (knownQuarters.length - 1);
        if (knownQuarters[slot] != quarter) {
            long start = quarter * QUARTER_HOUR_MILLIS;
            int period = periods.at(start);
            // Older offsets were odd, so a quarter that two periods share is never remembered.
            if (period != periods.at(start + QUARTER_HOUR_MILLIS - 1)) {
                return periods.at(timeMillis);
            }
            knownQuarters[slot] = quarter;
            knownPeriods[slot] = period;
        }
        return knownPeriods[slot];
    }

    public boolean isFull() {
        return full;
    }

    /** The number of sums held for the shard. */
    public int size(int shard) {
        return settled(shard).size();
    }

    /** The number of sums held for the chosen periods, in all shards. */
    public long size(IntPredicate chosenPeriods) {
        for (ShardTable table : tables) {
            table.drainQueue();
        }
        return IntStream.range(0, groups.size())
                .filter(group -> chosenPeriods.test(groups.period(group)))
                .mapToLong(groups::sums)
                .sum();
    }

    /** How many different ones of the chosen periods have sums. */
    public long periodCount(IntPredicate chosenPeriods) {
        return IntStream.range(0, groups.size())
                .map(groups::period)
                .filter(chosenPeriods)
                .distinct()
                .count();
    }

    public OptionalInt newestPeriod() {
        return IntStream.range(0, groups.size()).map(groups::period).max();
    }

    /** Whether some counter of the shard comes in parts. */
    public boolean hasSplitSums(int shard) {
        return settled(shard).hasSplitSums();
    }

    /** The periods that the shard has entities' own sums for, ascending. */
    public int[] periods(int shard) {
        return periods(shard, false);
    }

    public int[] breakdownPeriods(int shard) {
        return hasBreakdowns ? periods(shard, true) : new int[0];
    }

    private int[] periods(int shard, boolean ofBreakdowns) {
        return settled(shard)
                .groups()
                .filter(group -> groups.isOfBreakdowns(group) == ofBreakdowns)
                .map(groups::period)
                .distinct()
                .sorted()
                .toArray();
    }

    /** Once their sizes have been asked for, different shards may be visited at the same time. */
    public void visit(int shard, IntPredicate chosenPeriods, Visitor visitor) throws IOException {
        settled(shard)
                .visit(group -> !groups.isOfBreakdowns(group) && chosenPeriods.test(groups.period(group)), visitor);
    }

    /** Gives the sums that {@link #visit} leaves out: each value of a breakdown, and their sum, under an id of its own. */
    public void visitBreakdowns(int shard, Visitor visitor) throws IOException {
        if (hasBreakdowns) {
            settled(shard).visit(groups::isOfBreakdowns, visitor);
        }
    }

    /** Keeps the visits. */
    public void clearCounts() {
        for (ShardTable table : tables) {
            table.clear();
        }
        groups.clear();
        recent.clear();
        newestNotByMinute = -1;
        hasBreakdowns = false;
    }

    public void clear() {
        clearCounts();
        for (SketchUpdates each : visits) {
            each.clear();
        }

        textBytes = 0;
        full = false;
    }
}
