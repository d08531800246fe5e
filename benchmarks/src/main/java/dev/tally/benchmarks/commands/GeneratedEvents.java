package dev.tally.benchmarks.commands;

import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The JSON workload as a file, spread over the days from {@code from} to {@code to}, and what it should count. */
record GeneratedEvents(Path path, long events, LocalDate from, LocalDate to, Checksum.Value counts) {
    private static final int DAYS = 10;
    private static final int CHUNK_RECORDS = 10_000;

    static GeneratedEvents write(Path path, long events, LocalDate today) throws IOException {
        LocalDate from = today.minusDays(DAYS);
        Checksum.Value counts = new Checksum().value();
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path), 1 << 16)) {
            for (int day = 0; day < DAYS; day++) {
                long end = events * (day + 1) / DAYS;
                WorkloadRecords traffic = new WorkloadRecords(Workload.JSON, "file", end, from.plusDays(day));
                for (long next = events * day / DAYS; next < end; next += CHUNK_RECORDS) {
                    WorkloadRecords.Chunk chunk = traffic.chunk(next, CHUNK_RECORDS);
                    for (ProducerRecord<byte[], byte[]> record : chunk.records()) {
                        out.write(record.value());
                        out.write('\n');
                    }
                    counts = counts.plus(chunk.counts());
                }
            }
        }
        return new GeneratedEvents(path, events, from, today, counts);
    }
}
