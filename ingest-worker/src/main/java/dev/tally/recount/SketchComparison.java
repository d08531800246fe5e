package dev.tally.recount;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.SketchReader;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets some shards' sketches against a recount, register by register. As in {@link CounterComparison}, each is given only the
 * records below the offsets that it was read with.
 */
final class SketchComparison {
    /** For the name, the account and the map's entry. */
    private static final int ACCOUNT_BYTES = 400;

    private static final int MAX_SKETCH_BYTES = 16 << 10;

    /** The estimate is null for a sketch that is missing or unreadable. */
    private record Account(
            Map<Partition, Long> offsets,
            long digest,
            @Nullable Long estimate,
            Sketch recounted) {}

    private static final class Ledger {
        final Map<SketchName, Account> accounts = new HashMap<>();
        /** A sketch that no page has did not exist when the first was read. */
        @Nullable
        Map<Partition, Long> firstOffsets;

        @Nullable
        YearMonth floor;
    }

    private final Selection days;
    private final Map<Integer, Ledger> ledgers = new HashMap<>();
    private final Set<Map<Partition, Long>> allOffsets = new HashSet<>();
    private long bytes;

    SketchComparison(Selection days) {
        this.days = days;
    }

    void stored(int shard, SketchReader.Page page) {
        Ledger ledger = ledgers.computeIfAbsent(shard, unused -> new Ledger());
        if (ledger.firstOffsets == null) {
            ledger.firstOffsets = page.offsets();
        }
        ledger.floor = page.floor();
        allOffsets.add(page.offsets());
        page.sketches().forEach((name, sketch) -> {
            Optional<Long> estimate = sketch.map(Sketch::estimate);
            ledger.accounts.put(
                    name,
                    new Account(
                            page.offsets(),
                            sketch.map(Sketch::digest).orElse(0L),
                            estimate.orElse(null),
                            new Sketch()));
            bytes += ACCOUNT_BYTES + Math.min(MAX_SKETCH_BYTES, 4L * Integer.BYTES * estimate.orElse(0L));
        });
    }

    /** About how much memory the recount will take. */
    long bytes() {
        return bytes;
    }

    Set<Map<Partition, Long>> offsets() {
        return allOffsets;
    }

    /** Takes the visitors of records that lie between this cut and the one before. */
    void recounted(Batch batch, Partition partition, long cut) {
        ledgers.forEach((shard, ledger) -> batch.visitSketches(shard, (date, subject, marks) -> {
            SketchName name = SketchName.of(date, subject);
            Map<Partition, Long> first = ledger.firstOffsets;
            if (first == null
                    || name.firstDay().isBefore(days.from())
                    || name.lastDay().isAfter(days.to())) {
                return;
            }
            Account account = ledger.accounts.get(name);
            if (cut <= (account == null ? first : account.offsets()).getOrDefault(partition, 0L)) {
                Sketch recounted = ledger.accounts
                        .computeIfAbsent(name, unused -> new Account(first, 0, null, new Sketch()))
                        .recounted();
                Arrays.stream(marks).forEach(recounted::add);
            }
        }));
    }

    long sketches() {
        return ledgers.values().stream()
                .mapToLong(ledger -> ledger.accounts.size())
                .sum();
    }

    List<SketchDifference> differences() {
        return ledgers.entrySet().stream()
                .flatMap(each -> differences(each.getKey(), each.getValue()))
                .toList();
    }

    private static Stream<SketchDifference> differences(int shard, Ledger ledger) {
        YearMonth floor = ledger.floor;
        return ledger.accounts.entrySet().stream()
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
