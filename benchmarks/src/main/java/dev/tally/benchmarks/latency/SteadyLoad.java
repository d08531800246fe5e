package dev.tally.benchmarks.latency;

import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Publishes at a steady rate. Every third tick ends with a probe: an event for an entity of its own, entered in {@code unseen}
 * with the time at which the tick was due, so that a late publisher adds to the latency and cannot hide it.
 */
record SteadyLoad(Producer<byte[], byte[]> producer, WorkloadRecords traffic, int rate, Map<String, Long> unseen)
        implements Callable<Checksum.Value> {

    private static final int TICKS_A_SECOND = 100;
    /** Few enough that looking for them costs Redis little, and out of step with the flush interval. */
    private static final int TICKS_A_PROBE = 3;

    private static final String PROBE_EVENT = "view";

    /** Gives what all that was sent should count. */
    @Override
    public Checksum.Value call() throws InterruptedException {
        int perTick = rate / TICKS_A_SECOND;
        Checksum probes = new Checksum();
        Checksum.Value counts = probes.value();
        long began = System.nanoTime();
        for (long tick = 0; tick * perTick < traffic.records(); tick++) {
            WorkloadRecords.Chunk chunk = traffic.chunk(tick * perTick, perTick);
            long due = began + tick * TimeUnit.SECONDS.toNanos(1) / TICKS_A_SECOND;
            TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
            chunk.records().forEach(this::send);
            counts = counts.plus(chunk.counts());

            if (tick % TICKS_A_PROBE != 0) {
                continue;
            }

            String entity = "probe-" + tick;
            long day = traffic.day().toEpochDay();
            Event probe =
                    Event.of(entity, PROBE_EVENT).withTime(Instant.ofEpochMilli(day * WorkloadRecords.DAY_MILLIS));
            unseen.put(entity, due);
            send(new ProducerRecord<>(
                    traffic.topic(), entity.getBytes(StandardCharsets.UTF_8), EventAvro.encode(probe)));
            probes.add(entity, PROBE_EVENT, (int) day, 1);
        }
        producer.flush();
        return counts.plus(probes.value());
    }

    /** A record that is lost shows in the checksum. */
    private void send(ProducerRecord<byte[], byte[]> record) {
        var unused = producer.send(record);
    }
}
