package dev.tally.benchmarks.steady;

import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one set of events over and over. Making them costs no CPU during a measurement, and after one pass every
 * contender's hashes hold the same counters.
 */
final class SteadyLoad {
    private static final int CHUNK_RECORDS = 10;
    private static final int TICKS_A_SECOND = 100;
    private static final Duration TICK = Duration.ofSeconds(1).dividedBy(TICKS_A_SECOND);
    /** Few enough that looking for them costs little, and out of step with the flush interval. */
    private static final int TICKS_A_PROBE = 3;

    private static final String PROBE_EVENT = "view";

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final LocalDate day;
    private final List<WorkloadRecords.Chunk> chunks;
    private final Checksum probeCounts = new Checksum();
    private Checksum.Value eventCounts = new Checksum().value();
    private int nextChunk;

    SteadyLoad(Producer<byte[], byte[]> producer, String topic, LocalDate day, List<WorkloadRecords.Chunk> chunks) {
        this.producer = producer;
        this.topic = topic;
        this.day = day;
        this.chunks = chunks;
    }

    static List<WorkloadRecords.Chunk> generate(long events, LocalDate day) {
        WorkloadRecords traffic = new WorkloadRecords(Workload.AVRO, "any", events, day);
        return LongStream.iterate(0, first -> first < events, first -> first + CHUNK_RECORDS)
                .mapToObj(first -> traffic.chunk(first, CHUNK_RECORDS))
                .toList();
    }

    /** What all that was sent should count. A record that is lost shows here. */
    Checksum.Value sent() {
        return eventCounts.plus(probeCounts.value());
    }

    void publishOnePass() {
        chunks.forEach(this::send);
        producer.flush();
    }

    /**
     * Keeps to the rate as far as the machine allows. A probe is an event for a new entity. It is timed from when it was
     * due, so that a late publisher adds to the latency and cannot hide it.
     */
    void publish(long rate, Duration duration, @Nullable Probes probes) throws InterruptedException {
        long began = System.nanoTime();
        long records = 0;
        for (long tick = 1; tick <= duration.dividedBy(TICK); tick++) {
            long due = began + tick * TICK.toNanos();
            TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
            while (records < rate * tick / TICKS_A_SECOND) {
                WorkloadRecords.Chunk chunk = chunks.get(nextChunk++ % chunks.size());
                send(chunk);
                records += chunk.records().size();
            }
            if (probes != null && tick % TICKS_A_PROBE == 0) {
                probes.expect(sendProbe(), due);
            }
        }
    }

    private String sendProbe() {
        String entity = "probe-" + probeCounts.value().total();
        Event probe = Event.of(entity, PROBE_EVENT).withTime(day.atStartOfDay().toInstant(ZoneOffset.UTC));
        send(entity.getBytes(StandardCharsets.UTF_8), EventAvro.encode(probe));
        probeCounts.add(entity, PROBE_EVENT, (int) day.toEpochDay(), 1);
        return entity;
    }

    private void send(WorkloadRecords.Chunk chunk) {
        chunk.records().forEach(record -> send(record.key(), record.value()));
        eventCounts = eventCounts.plus(chunk.counts());
    }

    private void send(byte[] key, byte[] value) {
        var unused = producer.send(new ProducerRecord<>(topic, key, value));
    }
}
