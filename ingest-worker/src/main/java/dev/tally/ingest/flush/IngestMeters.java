package dev.tally.ingest.flush;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Timer;
import dev.tally.event.Rejection;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * What a worker has done. A record is entered once its batch is safely flushed, so a dropped batch is not. A meter's
 * name is its family and its labels, as in {@code records,outcome=counted}.
 */
public final class IngestMeters {
    /** Dropwizard's own timer keeps no total. */
    public static final class SummingTimer extends Timer {
        private final LongAdder nanos = new LongAdder();

        @Override
        public void update(long duration, TimeUnit unit) {
            super.update(duration, unit);
            nanos.add(unit.toNanos(duration));
        }

        public long totalNanos() {
            return nanos.sum();
        }
    }

    private final MetricRegistry registry;
    private final Timer flushes;
    private final Counter read;
    private final Counter rejected;
    private final Counter events;
    private final Counter increments;
    private final Counter parked;
    private final Counter resumes;
    private final LongAdder recounted = new LongAdder();

    /** Every meter starts at zero rather than at its first use, or a rate would miss that first rise. */
    public IngestMeters(MetricRegistry registry) {
        this.registry = registry;
        flushes = registry.timer("flush_seconds", SummingTimer::new);
        read = registry.counter("records_read");
        rejected = registry.counter("records,outcome=rejected");
        events = registry.counter("events");
        increments = registry.counter("increments");
        parked = registry.counter("parked_increments");
        resumes = registry.counter("resumes");
        Arrays.stream(RecordOutcome.values()).forEach(this::counter);
        Arrays.stream(Rejection.Reason.values()).forEach(this::counter);
        Arrays.stream(Rejection.Reason.values()).forEach(this::optionalFaults);
    }

    void flushed(MicroBatch batch, int floorPeriod, long parkedIncrements, long nanos) {
        long expired = batch.oldRecords.entrySet().stream()
                .filter(old -> old.getKey() < floorPeriod)
                .mapToLong(old -> old.getValue())
                .sum();
        counter(RecordOutcome.COUNTED).inc(batch.counted - expired);
        counter(RecordOutcome.FILTERED).inc(batch.filtered);
        counter(RecordOutcome.DUPLICATE).inc(batch.duplicates);
        counter(RecordOutcome.EXPIRED).inc(expired);
        batch.letters.forEach(letter -> counter(letter.reason()).inc());
        rejected.inc(batch.letters.size());
        read.inc(batch.counted + batch.filtered + batch.duplicates + batch.letters.size());
        batch.optionalFaults.forEach((reason, faults) -> optionalFaults(reason).inc(faults));
        events.inc(batch.events);
        recounted.add(batch.recounted);
        increments.inc(batch.sums.size(period -> true));
        parked.inc(parkedIncrements);
        flushes.update(nanos, TimeUnit.NANOSECONDS);
    }

    public void resumed() {
        resumes.inc();
    }

    public long records(RecordOutcome outcome) {
        return counter(outcome).getCount();
    }

    /** Records that were counted again, for shards that lacked them. They have no outcome a second time. */
    public long recounted() {
        return recounted.sum();
    }

    public long rejected(Rejection.Reason reason) {
        return counter(reason).getCount();
    }

    private Counter counter(RecordOutcome outcome) {
        return registry.counter("records,outcome=" + outcome.name().toLowerCase(Locale.ROOT));
    }

    private Counter optionalFaults(Rejection.Reason reason) {
        return registry.counter("optional_faults,reason=" + reason.label());
    }

    private Counter counter(Rejection.Reason reason) {
        return registry.counter("rejected_records,reason=" + reason.label());
    }
}
