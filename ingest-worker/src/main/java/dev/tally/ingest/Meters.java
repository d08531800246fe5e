package dev.tally.ingest;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Timer;
import dev.tally.event.Rejection;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** What a worker has done. A record is entered once its batch is safely flushed, so a dropped batch is not. */
public final class Meters {
    private final MetricRegistry registry;
    private final Timer flushes;

    public Meters(MetricRegistry registry) {
        this.registry = registry;
        flushes = registry.timer("flush");
    }

    void flushed(MicroBatch batch, int floorPeriod, long parked, long nanos) {
        long expired = batch.oldRecords.entrySet().stream()
                .filter(old -> old.getKey() < floorPeriod)
                .mapToLong(old -> old.getValue())
                .sum();
        registry.counter(name(Outcome.COUNTED)).inc(batch.counted - expired);
        registry.counter(name(Outcome.FILTERED)).inc(batch.filtered);
        registry.counter(name(Outcome.DUPLICATE)).inc(batch.duplicates);
        registry.counter(name(Outcome.EXPIRED)).inc(expired);
        batch.letters.forEach(letter -> registry.counter(name(letter.reason())).inc());
        registry.counter("events").inc(batch.events);
        registry.counter("increments").inc(batch.sums.size(period -> true));
        registry.counter("parked").inc(parked);
        flushes.update(nanos, TimeUnit.NANOSECONDS);
    }

    void resumed() {
        registry.counter("resumes").inc();
    }

    public long records(Outcome outcome) {
        return registry.counter(name(outcome)).getCount();
    }

    public long rejected(Rejection.Reason reason) {
        return registry.counter(name(reason)).getCount();
    }

    private static String name(Outcome outcome) {
        return "records." + outcome.name().toLowerCase(Locale.ROOT);
    }

    private static String name(Rejection.Reason reason) {
        return "rejected." + reason.label();
    }
}
