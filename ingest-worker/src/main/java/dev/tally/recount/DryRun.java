package dev.tally.recount;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.store.StoreReader;
import dev.tally.store.format.Layout;
import dev.tally.store.generation.GenerationCopier;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.Shards;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;

/** Works out what a recount would do to the store's totals. Writes nothing. */
public final class DryRun {
    /** An event's total over all entities and all of history. */
    public record Change(String kind, String event, BigInteger before, BigInteger after) {}

    /**
     * What a recount would come to.
     *
     * @param bytes about how much of Redis the present generation takes; 0 if the servers do not tell
     */
    public record Result(List<Change> changes, long bytes) {}

    private record Event(String kind, String event) {}

    private static final Comparator<Event> ORDER =
            Comparator.comparing(Event::kind).thenComparing(Event::event);

    private final Shards old;
    private final RecountPlan plan;
    private final TopicLog log;
    private final BoundedSource source;
    private final MappingDecoders mappings;
    private final Map<Event, BigInteger> after = new TreeMap<>(ORDER);

    public DryRun(Shards old, RecountPlan plan, TopicLog log, BoundedSource source, MappingDecoders mappings) {
        this.old = old;
        this.plan = plan;
        this.log = log;
        this.source = source;
        this.mappings = mappings;
    }

    public Result run(Layout layout, DoubleConsumer progress) {
        Map<Event, BigInteger> before = storedTotals(old, Periods.FIRST_DATE);
        before.forEach((event, total) -> after.put(event, plan.since() == null ? BigInteger.ZERO : total));
        if (plan.since() != null) {
            add(plan.snapshot(), old.layout(), -1, share -> progress.accept(share / 2));
        }
        double done = plan.since() == null ? 0 : 0.5;
        add(
                plan.applyTo(plan.snapshot(), mappings.id()),
                layout,
                1,
                share -> progress.accept(done + share * (1 - done)));
        List<Change> changes = after.entrySet().stream()
                .map(total -> new Change(
                        total.getKey().kind(),
                        total.getKey().event(),
                        before.getOrDefault(total.getKey(), BigInteger.ZERO),
                        total.getValue()))
                .toList();
        return new Result(changes, GenerationCopier.bytesOf(old));
    }

    static boolean hasCounts(Shards shards, LocalDate from) {
        return storedTotals(shards, from).values().stream().anyMatch(total -> total.signum() != 0);
    }

    private static Map<Event, BigInteger> storedTotals(Shards shards, LocalDate from) {
        Map<Event, BigInteger> totals = new HashMap<>();
        CounterSource.Selection all = new CounterSource.Selection(null, List.of(), from, Periods.LAST_DATE);
        new StoreReader(shards.redis(), shards.settings()).readTotals(all, new CounterSource.Visitor() {
            @Override
            public void beginEntity(String entity) {}

            @Override
            public void add(Series series, int period, long addend) {
                totals.merge(new Event(series.kind(), series.event()), BigInteger.valueOf(addend), BigInteger::add);
            }

            @Override
            public void endEntity() {}
        });
        return totals;
    }

    /** Adds what the records from the plan's starts on count, times the sign.  */
    private void add(StoreSnapshot snapshot, Layout layout, int sign, DoubleConsumer progress) {
        Recounter recounter = new Recounter(snapshot, layout, log, source, mappings);
        int firstKept = layout.periods().first(plan.firstKeptDay());
        List<Partition> partitions = snapshot.partitions();
        for (int i = 0; i < partitions.size(); i++) {
            Partition partition = partitions.get(i);
            long end = plan.end(partition);
            Recounter.Pass pass =
                    recounter.begin(partition, plan.start(partition).offset());
            source.stopAt(partition, end);
            double share = (double) i / partitions.size();
            pass.readTo(end, batch -> {
                addSums(batch, firstKept, sign);
                progress.accept(share);
            });
        }
    }

    private void addSums(Batch batch, int firstKept, int sign) {
        Batch.Visitor sums = new Batch.Visitor() {
            private Event event = new Event("", "");
            private BigInteger total = BigInteger.ZERO;

            @Override
            public void beginGroup(int period, byte[] text) {
                Series series = Series.parse(new String(text, UTF_8));
                event = new Event(series.kind(), series.event());
                total = BigInteger.ZERO;
            }

            @Override
            public void add(byte[] entity, int start, int length, long sum) {
                total = total.add(BigInteger.valueOf(sum));
            }

            @Override
            public void endGroup() {
                after.merge(event, total.multiply(BigInteger.valueOf(sign)), BigInteger::add);
            }
        };
        try {
            for (int shard = 0; shard < batch.shards(); shard++) {
                batch.visit(shard, period -> period >= firstKept, sums);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
