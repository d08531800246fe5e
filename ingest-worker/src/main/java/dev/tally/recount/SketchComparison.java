package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.batch.Batch;
import dev.tally.batch.SketchUpdates;
import dev.tally.event.Partition;
import dev.tally.event.Series;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.SketchReader;
import dev.tally.store.read.SketchReader.Share;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares some shards' sketches with a recount, register by register. As in {@link CounterComparison}, each is given only the
 * records below the offsets that it was read with.
 */
final class SketchComparison {
    /** For the name, the pair and the map's entry. */
    private static final int PAIR_BYTES = 400;

    private static final int MAX_SKETCH_BYTES = 16 << 10;

    /** The estimate is null for a sketch that is missing. */
    private record SketchPair(
            Map<Partition, Long> offsets,
            long digest,
            @Nullable Long estimate,
            Sketch recounted) {}

    private static final class ShardSketches {
        final Map<SketchName, SketchPair> pairs = new HashMap<>();

        Share share = Share.whole(0);

        /** A sketch that no page has did not exist when the first was read. */
        @Nullable
        Map<Partition, Long> firstOffsets;

        @Nullable
        YearMonth floor;
    }

    private final Selection days;
    private final Map<Integer, ShardSketches> byShard = new HashMap<>();
    private final Set<Map<Partition, Long>> allOffsets = new HashSet<>();
    private final long maxBytes;
    /** About how much memory the recount will take. */
    private long bytes;

    SketchComparison(Selection days, long maxBytes) {
        this.maxBytes = maxBytes;
        this.days = days;
    }

    /** Reads as much of the share as fits the heap, and returns that. A comparison takes one share of a shard. */
    Share read(SketchReader reader, Share wanted) {
        ShardSketches sketches = new ShardSketches();
        byShard.put(wanted.shard(), sketches);
        sketches.share = reader.scan(wanted, page -> stored(sketches, page), this::isFull);
        return sketches.share;
    }

    private void stored(ShardSketches sketches, SketchReader.Page page) {
        if (sketches.firstOffsets == null) {
            sketches.firstOffsets = page.offsets();
        }
        sketches.floor = page.floor();
        allOffsets.add(page.offsets());
        page.sketches().forEach((name, sketch) -> {
            long estimate = sketch.estimate();
            sketches.pairs.put(name, new SketchPair(page.offsets(), sketch.digest(), estimate, new Sketch()));
            bytes += PAIR_BYTES + Math.min(MAX_SKETCH_BYTES, 4L * Integer.BYTES * estimate);
        });
    }

    boolean isFull() {
        return bytes >= maxBytes;
    }

    Set<Map<Partition, Long>> offsets() {
        return allOffsets;
    }

    /** Takes the visitors of records that lie between the previous end offset and this one. */
    void recounted(Batch batch, Partition partition, long endOffset) {
        byShard.forEach((shard, sketches) -> batch.visits(shard).visit(new SketchUpdates.Visitor() {
            private int date;
            private Series series = new Series("", "");

            @Override
            public void beginGroup(int nextDate, byte[] nextSeries) {
                date = nextDate;
                series = Series.parse(new String(nextSeries, UTF_8));
            }

            @Override
            public void add(byte[] entity, int start, int length, int mark) {
                SketchName name = new SketchName(
                        new String(entity, start, length, UTF_8),
                        series,
                        YearMonth.of(date / 10_000, date / 100 % 100),
                        date % 100);
                Map<Partition, Long> first = sketches.firstOffsets;
                if (first == null || !name.isWithin(days.from(), days.to()) || !sketches.share.has(name.entity())) {
                    return;
                }
                SketchPair pair = sketches.pairs.get(name);
                if (endOffset <= (pair == null ? first : pair.offsets()).getOrDefault(partition, 0L)) {
                    sketches.pairs
                            .computeIfAbsent(name, unused -> new SketchPair(first, 0, null, new Sketch()))
                            .recounted()
                            .add(mark);
                }
            }
        }));
    }

    long sketches() {
        return byShard.values().stream()
                .mapToLong(sketches -> sketches.pairs.size())
                .sum();
    }

    List<Share> differingShares() {
        return byShard.values().stream()
                .filter(each -> differences(each.share.shard(), each).findAny().isPresent())
                .map(each -> each.share)
                .toList();
    }

    List<SketchDifference> differences() {
        return byShard.entrySet().stream()
                .flatMap(each -> differences(each.getKey(), each.getValue()))
                .toList();
    }

    private static Stream<SketchDifference> differences(int shard, ShardSketches sketches) {
        YearMonth floor = sketches.floor;
        return sketches.pairs.entrySet().stream()
                .filter(each -> floor == null || !each.getKey().month().isBefore(floor))
                .filter(each -> each.getValue().estimate() == null
                        || each.getValue().digest()
                                != each.getValue().recounted().digest())
                .map(each -> new SketchDifference(
                        shard,
                        each.getKey(),
                        each.getValue().estimate(),
                        each.getValue().recounted().estimate()));
    }
}
