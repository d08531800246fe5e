package dev.tally.recount;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tally.batch.Batch;
import dev.tally.batch.SketchUpdates;
import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.format.Layout;
import dev.tally.store.format.SketchName;
import dev.tally.store.generation.UnfinishedShards;
import dev.tally.store.generation.VisitorCopier;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * A sketch cannot subtract. So those that the recounted records had added to are made anew, if the log covers their
 * period. The others are copied, and reported if the new mapping would have given them other visitors.
 */
final class VisitorRecount {
    private final Shards old;
    private final RecountPlan plan;
    private final TopicLog log;
    private final BoundedSource source;
    private final MappingDecoders mappings;

    /** By a sketch's date: a sum of hashes of the former mappings' visits, less those of the new one's. */
    private final Map<Integer, Long> checksums = new HashMap<>();

    VisitorRecount(Shards old, RecountPlan plan, TopicLog log, BoundedSource source, MappingDecoders mappings) {
        this.old = old;
        this.plan = plan;
        this.log = log;
        this.source = source;
        this.mappings = mappings;
    }

    /** Takes the records from the plan's starts on, as they were counted. */
    void sawCounted(Batch batch) {
        addToChecksums(batch, 1);
    }

    /**
     * Returns the dates of the sketches that stay as former mappings made them.
     *
     * @param seenUpTo how far {@link #sawCounted} has been given each partition
     * @param flush writes a batch to the new shards
     */
    Set<Integer> run(
            UnfinishedShards target,
            ToLongFunction<Partition> seenUpTo,
            Consumer<Batch> flush,
            DoubleConsumer progress) {
        LocalDate since = Objects.requireNonNull(plan.since());
        LocalDate firstNew = plan.isCopyOnly() ? since : firstToMakeAnew(since);
        var copiedAt = new VisitorCopier(old, target).copy(firstNew, share -> progress.accept(share / 2));
        StoreSnapshot snapshot = new StoreSnapshot(old, log);
        plan.snapshot().partitions().forEach(partition -> plan.offsetsOf(copiedAt, snapshot, partition));
        Set<Integer> stale =
                new TreeSet<>(plan.snapshot().origin().orElseThrow().staleVisitors());
        if (!plan.isCopyOnly()) {
            Layout layout = target.shards().layout();
            Instant time = LogReach.firstTimestampFor(firstNew, layout.zone());
            ToLongFunction<Partition> start = partition -> plan.start(partition).offset();
            ToLongFunction<Partition> end =
                    partition -> snapshot.offsets(partition).furthest().offset();
            Recounter recounter = new Recounter(snapshot, layout, log, source, mappings);
            read(recounter, partition -> recounter.firstOffset(partition, time), start, batch -> {
                batch.clearCounts();
                flush.accept(batch);
                progress.accept(0.5);
            });
            read(recounter, seenUpTo, end, this::sawCounted);
            if (checksums.keySet().stream()
                    .anyMatch(date -> SketchName.firstDayOf(date).isBefore(firstNew))) {
                read(
                        new Recounter(plan.applyTo(snapshot, mappings.id()), layout, log, source, mappings),
                        start,
                        end,
                        batch -> {
                            addToChecksums(batch, -1);
                            progress.accept(0.75);
                        });
                checksums.values().removeIf(sum -> sum == 0);
                stale.addAll(checksums.keySet());
            }
        }
        stale.removeIf(date -> !SketchName.firstDayOf(date).isBefore(firstNew));
        return stale;
    }

    private LocalDate firstToMakeAnew(LocalDate since) {
        LocalDate wanted = Stream.concat(
                        Stream.of(since), checksums.keySet().stream().map(SketchName::firstDayOf))
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return RecountPlan.earliestDay(plan.snapshot(), log, old.layout().zone())
                .filter(wanted::isBefore)
                .orElse(wanted);
    }

    private void read(
            Recounter recounter, ToLongFunction<Partition> from, ToLongFunction<Partition> to, Consumer<Batch> sink) {
        for (Partition partition : plan.snapshot().partitions()) {
            Recounter.Pass pass = recounter.begin(partition, from.applyAsLong(partition));
            source.stopAt(partition, to.applyAsLong(partition));
            pass.readTo(to.applyAsLong(partition), sink);
        }
    }

    private void addToChecksums(Batch batch, int sign) {
        for (int shard = 0; shard < batch.shards(); shard++) {
            if (batch.hasVisits(shard)) {
                Checksum checksum = new Checksum(sign);
                batch.visits(shard).visit(checksum);
                checksum.endGroup();
            }
        }
    }

    private final class Checksum implements SketchUpdates.Visitor {
        private final int sign;
        private int date;
        private long series;
        private long sum;

        Checksum(int sign) {
            this.sign = sign;
        }

        @Override
        public void beginGroup(int ofDate, byte[] ofSeries) {
            endGroup();
            date = ofDate;
            series = Hashing.xxh3_64().hashBytesToLong(ofSeries);
        }

        @Override
        public void add(byte[] entity, int start, int length, int mark) {
            sum += Hashing.xxh3_64()
                    .hashLongLongLongToLong(series, Hashing.xxh3_64().hashBytesToLong(entity, start, length), mark);
        }

        void endGroup() {
            if (date != 0) {
                checksums.merge(date, sign * sum, Long::sum);
            }
            sum = 0;
        }
    }
}
