package dev.tally.benchmarks.micro;

import dev.tally.batch.Batch;
import dev.tally.benchmarks.workload.SiteRecord;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.config.Flags;
import dev.tally.config.Setting;
import dev.tally.config.Settings;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Increments;
import dev.tally.event.Periods;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Resolution;
import dev.tally.event.Sharding;
import dev.tally.mapping.Mapping;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Nanoseconds a record, from its bytes to its increments, and on into a batch. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(DecodeAndBatch.RECORDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class DecodeAndBatch {
    private record Fetched(String topic, ByteBuffer value, long timestamp) implements RawRecord {
        @Override
        public @Nullable ByteBuffer key() {
            return null;
        }

        @Override
        public byte @Nullable [] header(String name) {
            return null;
        }
    }

    static final int RECORDS = 500_000;

    private static final String TOPIC = "events";
    private static final int SHARDS = 256;

    @Param({"AVRO", "JSON", "SITE_AVRO", "SITE_JSON", "SITE_PROTOBUF", "ACCESS_LOG"})
    public Workload workload = Workload.AVRO;

    private final Increments increments = new Increments();
    private final Sharding sharding = new Sharding(SHARDS, List.of());
    private final Batch batch =
            new Batch(new Periods(ZoneOffset.UTC, Resolution.DAY), SHARDS, Integer.MAX_VALUE, Long.MAX_VALUE);
    private RecordDecoder decoder = decoder(Mapping.DEFAULT);
    private List<Fetched> records = List.of();

    @Setup
    public void prepare() throws IOException {
        if (workload.siteSchema()) {

            var flags = Map.of(Setting.CONFIG, List.of(SiteRecord.configFile(workload, TOPIC)));
            decoder = decoder(new Settings(new Flags(flags, List.of()), Map.of()).mapping());
        }
        records = new WorkloadRecords(workload, TOPIC, RECORDS, LocalDate.now(ZoneOffset.UTC))
                .chunk(0, RECORDS).records().stream()
                        .map(record -> new Fetched(TOPIC, ByteBuffer.wrap(record.value()), record.timestamp()))
                        .toList();
    }

    @Benchmark
    public long decode() throws Rejection {
        long decoded = 0;
        for (Fetched record : records) {
            decoder.decode(record, increments);
            decoded += increments.size();
        }
        return decoded;
    }

    @Benchmark
    public Batch decodeAndBatch() throws Rejection {
        batch.clear();
        for (Fetched record : records) {
            decoder.decode(record, increments);
            for (int i = 0; i < increments.size(); i++) {
                int shard = sharding.shardOf(increments.text(), increments.entityStart(i), increments.entityLength(i));
                batch.add(shard, increments, i);
            }
        }
        return batch;
    }

    private static RecordDecoder decoder(Mapping mapping) {
        return new Decoders(null).create(mapping, ZoneOffset.UTC);
    }
}
