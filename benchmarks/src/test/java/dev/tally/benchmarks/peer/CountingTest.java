package dev.tally.benchmarks.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CountingTest {
    private static final int RECORDS = 1_000;

    @ParameterizedTest
    @EnumSource(Workload.class)
    void peersCountWhatTheGeneratorMeant(Workload workload) {
        WorkloadRecords.Chunk chunk =
                new WorkloadRecords(workload, "events", RECORDS, LocalDate.of(2027, 1, 4)).chunk(0, RECORDS);
        Counting counting = new Counting(workload);
        PeerSums sums = new PeerSums();
        Checksum counted = new Checksum();

        chunk.records().forEach(record -> counting.count(0, ByteBuffer.wrap(record.value()), sums::add));
        sums.drainTo((counter, sum) -> counted.add(counter.entity(), counter.event(), counter.epochDay(), sum));

        assertThat(counted.value()).isEqualTo(chunk.counts());
        long events = (long) RECORDS * workload.eventsPerRecord();
        if (workload == Workload.DUPLICATES || workload.siteSchema()) {
            assertThat(counted.value().total()).isBetween(events * 95 / 100, events - 1);
        } else {
            assertThat(counted.value().total()).isEqualTo(events);
        }
    }
}
