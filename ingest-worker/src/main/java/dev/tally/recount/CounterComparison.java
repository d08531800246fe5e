package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Series;
import dev.tally.store.format.HashFields;
import dev.tally.store.owner.CounterField;
import dev.tally.store.read.OffsetVisitor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares what the store holds with a recount. Each entity is read at one instant together with its shard's offsets,
 * and is given only the records below those, so that workers may run meanwhile.
 */
final class CounterComparison implements OffsetVisitor {
    /** An entity, or with an empty one a shard's totals. */
    record Subject(int shard, String entity) {}

    private record CounterKey(Series series, int period) {}

    /** A weighted sum of all the counters' differences, so that a subject takes little memory. */
    private static final class Checksum {
        final Map<Partition, Long> offsets;
        long difference;
        /** The store also lists entities whose counts all lie on other days of the month. */
        boolean hasCounts;

        Checksum(Map<Partition, Long> offsets) {
            this.offsets = offsets;
        }
    }

    private final IntPredicate inRange;
    private final Map<Subject, Checksum> checksums = new HashMap<>();
    /** Each counter as stored and as recounted, for the subjects that are listed in detail. */
    private final Map<Subject, Map<CounterKey, long[]>> details = new HashMap<>();
    /** An entity that the store does not list had no counts when its shard was first read. */
    private final Map<Integer, Map<Partition, Long>> firstOffsets = new HashMap<>();

    private final Set<Map<Partition, Long>> allOffsets = new HashSet<>();
    private final Map<Series, Long> seriesHashes = new HashMap<>();
    private int firstBreakdownPeriod = Integer.MIN_VALUE;
    private int shard;
    private Map<Partition, Long> offsets = Map.of();
    private String entity = "";

    /** Given subjects to list in detail, it skips all others. */
    CounterComparison(IntPredicate inRange, List<Subject> detailed) {
        this.inRange = inRange;
        detailed.forEach(subject -> details.put(subject, new HashMap<>()));
    }

    @Override
    public void at(int shard, Map<Partition, Long> offsets) {
        this.shard = shard;
        this.offsets = offsets;
        firstOffsets.putIfAbsent(shard, offsets);
        allOffsets.add(offsets);
    }

    @Override
    public void beginEntity(String name) {
        entity = name;
        if (!name.isEmpty()) {
            checksums.put(new Subject(shard, name), new Checksum(offsets));
        }
    }

    @Override
    public void add(Series series, int period, long addend) {
        Subject subject = new Subject(shard, entity);
        addToChecksum(
                subject,
                checksums.computeIfAbsent(subject, unused -> new Checksum(offsets)),
                new CounterKey(series, period),
                addend,
                0);
    }

    @Override
    public void endEntity() {}

    /** Retention has removed the breakdowns of earlier periods. */
    void compareBreakdownsFrom(int period) {
        firstBreakdownPeriod = period;
    }

    /** The offsets at which some subject was read. */
    Set<Map<Partition, Long>> offsets() {
        return allOffsets;
    }

    /** Takes the sums of records that lie between the previous end offset and this one. */
    void recounted(Batch batch, Partition partition, long endOffset) {
        try {
            for (int each : firstOffsets.keySet()) {
                if (batch.size(each) > 0) {
                    batch.visit(each, period -> true, new Sums(each, partition, endOffset));
                    batch.visitBreakdowns(each, new BreakdownSums(new Sums(each, partition, endOffset)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addToChecksum(Subject subject, Checksum checksum, CounterKey key, long stored, long recounted) {
        boolean isOwn = key.series().breakdown().isEmpty();
        if (!isOwn && key.period() < firstBreakdownPeriod) {
            return;
        }
        // A breakdown has too many values to remember.
        long series = isOwn ? seriesHashes.computeIfAbsent(key.series(), CounterComparison::hash) : hash(key.series());
        // An odd weight lets no change to a single counter go unseen.
        checksum.difference += (stored - recounted) * (Hashing.xxh3_64().hashLongLongToLong(series, key.period()) | 1);
        checksum.hasCounts |= stored != 0 || recounted != 0;
        Map<CounterKey, long[]> counters = details.get(subject);
        if (counters != null) {
            long[] sides = counters.computeIfAbsent(key, unused -> new long[2]);
            sides[0] += stored;
            sides[1] += recounted;
        }
    }

    private static long hash(Series series) {
        return Hashing.xxh3_64().hashCharsToLong(series.text());
    }

    /** Those with counts in the range. */
    long entities() {
        return checksums.entrySet().stream()
                .filter(each ->
                        each.getValue().hasCounts && !each.getKey().entity().isEmpty())
                .count();
    }

    List<Subject> differing() {
        return checksums.entrySet().stream()
                .filter(checksum -> checksum.getValue().difference != 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    List<CounterDifference> differences() {
        List<CounterDifference> found = new ArrayList<>();
        details.forEach((subject, counters) -> counters.forEach((key, sides) -> {
            if (sides[0] != sides[1]) {
                found.add(new CounterDifference(
                        subject.shard(), subject.entity(), key.series(), key.period(), sides[0], sides[1]));
            }
        }));
        return found;
    }

    /** Gives each sum of a breakdown to its entity, as a series of its own. */
    private static final class BreakdownSums implements Batch.Visitor {
        private final Sums sums;
        private int period;
        private byte[] series = {};

        BreakdownSums(Sums sums) {
            this.sums = sums;
        }

        @Override
        public void beginGroup(int groupPeriod, byte[] groupSeries) {
            period = groupPeriod;
            series = groupSeries;
        }

        @Override
        public void add(byte[] text, int start, int length, long sum) {
            CounterField counter = Objects.requireNonNull(
                    CounterField.parse(HashFields.live(series, Arrays.copyOfRange(text, start, start + length))));
            sums.select(
                    Series.parse(counter.series()).inBreakdown(counter.owner().breakdown(), counter.value()), period);
            sums.addRecounted(counter.owner().entity(), sum);
        }

        @Override
        public void endGroup() {}
    }

    private final class Sums implements Batch.Visitor {
        private final int ofShard;
        private final Partition partition;
        private final long endOffset;
        private @Nullable CounterKey key;
        private long total;

        Sums(int ofShard, Partition partition, long endOffset) {
            this.ofShard = ofShard;
            this.partition = partition;
            this.endOffset = endOffset;
        }

        @Override
        public void beginGroup(int period, byte[] series) {
            select(Series.parse(new String(series, UTF_8)), period);
            total = 0;
        }

        private void select(Series series, int period) {
            key = inRange.test(period) ? new CounterKey(series, period) : null;
        }

        @Override
        public void add(byte[] text, int start, int length, long sum) {
            total += sum;
            addRecounted(new String(text, start, length, UTF_8), sum);
        }

        @Override
        public void endGroup() {
            addRecounted("", total);
        }

        private void addRecounted(String name, long sum) {
            Subject subject = new Subject(ofShard, name);
            if (key != null && (details.isEmpty() || details.containsKey(subject))) {
                Checksum checksum = checksums.computeIfAbsent(
                        subject, unused -> new Checksum(Objects.requireNonNull(firstOffsets.get(ofShard))));
                if (endOffset <= checksum.offsets.getOrDefault(partition, 0L)) {
                    addToChecksum(subject, checksum, key, 0, sum);
                }
            }
        }
    }
}
