package dev.tally.benchmarks.peer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sums beside the source until a checkpoint, shuffles the sums by counter, keeps totals in heap state and writes them
 * to Redis.
 */
final class FlinkPeer {
    private FlinkPeer() {}

    static void run(PeerJob job) throws Exception {
        Configuration config = new Configuration()
                .set(PipelineOptions.OBJECT_REUSE, true)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, PeerJob.FLUSH_DELAY)
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        Path.of(job.directory()).toUri().toString());
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(job.threads(), config);
        flink.fromSource(source(job), WatermarkStrategy.noWatermarks(), "kafka")
                .transform("local sums", Types.TUPLE(Types.STRING, Types.LONG), new LocalSums(job))
                .keyBy(sum -> sum.f0, Types.STRING)
                .map(new RunningTotal())
                .sinkTo((Sink<Tuple2<String, Long>>) context -> new RedisWriter(new Totals(job)));
        flink.execute();
    }

    private static KafkaSource<Tuple2<Integer, byte[]>> source(PeerJob job) {
        Properties settings = new Properties();
        job.kafka().reader().forEach((key, value) -> settings.setProperty(key, value.toString()));
        // The source sets the first itself, and its admin client refuses the second.
        settings.remove("auto.offset.reset");
        settings.remove("default.api.timeout.ms");
        return KafkaSource.<Tuple2<Integer, byte[]>>builder()
                .setProperties(settings)
                .setGroupId(job.group())
                .setTopics(job.topic())
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setBounded(OffsetsInitializer.latest())
                .setDeserializer(new PartitionAndValue())
                .build();
    }

    private static final class PartitionAndValue implements KafkaRecordDeserializationSchema<Tuple2<Integer, byte[]>> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Tuple2<Integer, byte[]>> out) {
            out.collect(Tuple2.of(record.partition(), record.value()));
        }

        @Override
        public TypeInformation<Tuple2<Integer, byte[]>> getProducedType() {
            return Types.TUPLE(Types.INT, Types.PRIMITIVE_ARRAY(Types.BYTE));
        }
    }

    /** Chained to the source, so that only the sums are ever serialized. */
    private static final class LocalSums extends AbstractStreamOperator<Tuple2<String, Long>>
            implements OneInputStreamOperator<Tuple2<Integer, byte[]>, Tuple2<String, Long>>, BoundedOneInput {
        private final PeerJob job;
        private transient @Nullable Counting counting;
        private transient @Nullable PeerSums sums;

        LocalSums(PeerJob job) {
            this.job = job;
        }

        @Override
        public void open() {
            counting = new Counting(job.workload());
            sums = new PeerSums();
        }

        @Override
        public void processElement(StreamRecord<Tuple2<Integer, byte[]>> element) {
            Tuple2<Integer, byte[]> record = element.getValue();
            Objects.requireNonNull(counting)
                    .count(record.f0, ByteBuffer.wrap(record.f1), Objects.requireNonNull(sums)::add);
        }

        @Override
        public void prepareSnapshotPreBarrier(long checkpointId) {
            emit();
        }

        @Override
        public void endInput() {
            emit();
        }

        private void emit() {
            Objects.requireNonNull(sums)
                    .drainTo((counter, sum) -> output.collect(new StreamRecord<>(Tuple2.of(counter.name(), sum))));
        }
    }

    /** State of one number a counter: reduce() would keep and checkpoint the name a second time. */
    private static final class RunningTotal extends RichMapFunction<Tuple2<String, Long>, Tuple2<String, Long>> {
        private transient @Nullable ValueState<Long> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("total", Types.LONG));
        }

        @Override
        public Tuple2<String, Long> map(Tuple2<String, Long> sum) throws IOException {
            Long total =
                    Objects.requireNonNullElse(Objects.requireNonNull(state).value(), 0L) + sum.f1;
            state.update(total);
            return Tuple2.of(sum.f0, total);
        }
    }

    private record RedisWriter(Totals totals) implements SinkWriter<Tuple2<String, Long>> {
        @Override
        public void write(Tuple2<String, Long> total, Context context) {
            totals.set(total.f0, total.f1);
        }

        @Override
        public void flush(boolean endOfInput) {
            totals.write();
        }

        @Override
        public void close() {
            totals.close();
        }
    }
}
