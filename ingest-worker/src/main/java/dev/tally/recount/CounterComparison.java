package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Series;
import dev.tally.store.read.OffsetVisitor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Sets what the store holds against a recount. Each entity is read at one instant together with its shard's offsets,
 * and is given only the records below those, so that workers may run meanwhile.
 */
final class CounterComparison implements OffsetVisitor {
    /** An entity, or with an empty one a shard's totals. */
    record Subject(int shard, String entity) {}

    private record Cell(Series series, int period) {}

    /** The balance is a weighted sum of all the counters' differences, so that a subject takes little memory. */
    private static final class Account {
        final Map<Partition, Long> offsets;
        long balance;
        /** The store also lists entities whose counts all lie on other days of the month. */
        boolean hasCounts;

        Account(Map<Partition, Long> offsets) {
            this.offsets = offsets;
        }
    }

    private final IntPredicate inRange;
    private final Map<Subject, Account> accounts = new HashMap<>();
    /** Each counter as stored and as recounted, for the subjects that are itemised. */
    private final Map<Subject, Map<Cell, long[]>> items = new HashMap<>();
    /** An entity that the store does not list had no counts when its shard was first read. */
    private final Map<Integer, Map<Partition, Long>> firstOffsets = new HashMap<>();

    private final Set<Map<Partition, Long>> allOffsets = new HashSet<>();
    private final Map<Series, Long> seriesHashes = new HashMap<>();
    private int shard;
    private Map<Partition, Long> offsets = Map.of();
    private String entity = "";

    /** With subjects to itemise, it passes over all others. */
    CounterComparison(IntPredicate inRange, List<Subject> itemised) {
        this.inRange = inRange;
        itemised.forEach(subject -> items.put(subject, new HashMap<>()));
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
            accounts.put(new Subject(shard, name), new Account(offsets));
        }
    }

    @Override
    public void add(Series series, int period, long addend) {
        Subject subject = new Subject(shard, entity);
        enter(
                subject,
                accounts.computeIfAbsent(subject, unused -> new Account(offsets)),
                new Cell(series, period),
                addend,
                0);
    }

    @Override
    public void endEntity() {}

    /** The offsets at which some subject was read. */
    Set<Map<Partition, Long>> offsets() {
        return allOffsets;
    }

    /** Takes the sums of records that lie between this cut and the one before. */
    void recounted(Batch batch, Partition partition, long cut) {
        try {
            for (int each : firstOffsets.keySet()) {
                if (batch.size(each) > 0) {
                    batch.visit(each, period -> true, new Sums(each, partition, cut));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void enter(Subject subject, Account account, Cell cell, long stored, long recounted) {
        long series = seriesHashes.computeIfAbsent(
                cell.series(), each -> Hashing.xxh3_64().hashCharsToLong(each.text()));
        // An odd weight lets no change to a single counter go unseen.
        account.balance += (stored - recounted) * (Hashing.xxh3_64().hashLongLongToLong(series, cell.period()) | 1);
        account.hasCounts |= stored != 0 || recounted != 0;
        Map<Cell, long[]> cells = items.get(subject);
        if (cells != null) {
            long[] sides = cells.computeIfAbsent(cell, unused -> new long[2]);
            sides[0] += stored;
            sides[1] += recounted;
        }
    }

    /** Those with counts in the range. */
    long entities() {
        return accounts.entrySet().stream()
                .filter(each ->
                        each.getValue().hasCounts && !each.getKey().entity().isEmpty())
                .count();
    }

    List<Subject> unbalanced() {
        return accounts.entrySet().stream()
                .filter(account -> account.getValue().balance != 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    List<CounterDifference> differences() {
        List<CounterDifference> found = new ArrayList<>();
        items.forEach((subject, cells) -> cells.forEach((cell, sides) -> {
            if (sides[0] != sides[1]) {
                found.add(new CounterDifference(
                        subject.shard(), subject.entity(), cell.series(), cell.period(), sides[0], sides[1]));
            }
        }));
        return found;
    }

    private final class Sums implements Batch.Visitor {
        private final int ofShard;
        private final Partition partition;
        private final long cut;
        private @Nullable Cell cell;
        private long total;

        Sums(int ofShard, Partition partition, long cut) {
            this.ofShard = ofShard;
            this.partition = partition;
            this.cut = cut;
        }

        @Override
        public void beginGroup(int period, byte[] series) {
            cell = inRange.test(period) ? new Cell(Series.parse(new String(series, UTF_8)), period) : null;
            total = 0;
        }

        @Override
        public void add(byte[] text, int start, int length, long sum) {
            total += sum;
            credit(new String(text, start, length, UTF_8), sum);
        }

        @Override
        public void endGroup() {
            credit("", total);
        }

        private void credit(String name, long sum) {
            Subject subject = new Subject(ofShard, name);
            if (cell != null && (items.isEmpty() || items.containsKey(subject))) {
                Account account = accounts.computeIfAbsent(
                        subject, unused -> new Account(Objects.requireNonNull(firstOffsets.get(ofShard))));
                if (cut <= account.offsets.getOrDefault(partition, 0L)) {
                    enter(subject, account, cell, 0, sum);
                }
            }
        }
    }
}
