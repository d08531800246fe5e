package dev.tally.benchmarks.peer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Sums in each task, repartitions the sums only where records are not keyed by entity, keeps totals in an in-memory
 * store with a changelog and writes them to Redis.
 */
final class StreamsPeer {
    private static final String STORE = "totals";

    /** Follows a partition's last sums to every task, since Kafka Streams has no end of input. */
    private static final String END = "";

    private StreamsPeer() {}

    static void run(PeerJob job) {
        Map<Integer, Long> ends = job.endOffsets();
        int tasks = ends.keySet().stream()
                .mapToInt(partition -> partition + 1)
                .max()
                .orElseThrow();
        AtomicInteger awaitedEnds =
                new AtomicInteger(ends.size() * (job.workload().keyedByEntity() ? 1 : tasks));
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        Runnable onEnd = () -> {
            if (awaitedEnds.decrementAndGet() == 0) {
                done.complete(true);
            }
        };

        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), Serdes.String(), Serdes.Long()));
        KStream<String, Long> sums = builder.stream(
                        job.topic(), Consumed.with(Serdes.ByteBuffer(), Serdes.ByteBuffer()))
                .process(() -> new LocalSums(job, ends));
        if (!job.workload().keyedByEntity()) {
            sums = sums.repartition(byCounter(tasks));
        }
        sums.process(() -> new RunningTotals(job, onEnd), STORE);

        try (KafkaStreams streams = new KafkaStreams(builder.build(), config(job))) {
            streams.setUncaughtExceptionHandler(failure -> {
                done.completeExceptionally(failure);
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
            streams.start();
            done.join();
        }
    }

    @SuppressWarnings("removal") // The deprecated method is the one that every partitioner still has to implement.
    private static Repartitioned<String, Long> byCounter(int tasks) {
        return Repartitioned.with(Serdes.String(), Serdes.Long())
                .withNumberOfPartitions(tasks)
                .withStreamPartitioner((topic, name, sum, count) -> Optional.of(
                        name.equals(END)
                                ? IntStream.range(0, count).boxed().collect(Collectors.toSet())
                                : Set.of(Math.floorMod(name.hashCode(), count))));
    }

    private static StreamsConfig config(PeerJob job) {
        Map<String, Object> config = new HashMap<>();
        job.kafka().reader().forEach((key, value) -> config.put(StreamsConfig.consumerPrefix(key), value));
        job.kafka().producer().forEach((key, value) -> config.put(StreamsConfig.producerPrefix(key), value));
        config.put(StreamsConfig.producerPrefix("batch.size"), 256 * 1024);
        config.put(StreamsConfig.consumerPrefix("auto.offset.reset"), "earliest");
        config.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, job.brokers());
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, job.group());
        config.put(StreamsConfig.STATE_DIR_CONFIG, job.directory());
        config.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, job.threads());
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, PeerJob.FLUSH_DELAY.toMillis());
        // With room for less than a poll, partitions are paused and resumed all the time.
        config.put("buffered.records.per.partition", 20_000);
        return new StreamsConfig(config);
    }

    private static final class LocalSums extends ContextualProcessor<ByteBuffer, ByteBuffer, String, Long> {
        private final PeerSums sums = new PeerSums();
        private final Counting counting;
        private final Map<Integer, Long> ends;
        private long lastOffset;

        LocalSums(PeerJob job, Map<Integer, Long> ends) {
            this.counting = new Counting(job.workload());
            this.ends = ends;
        }

        @Override
        public void init(ProcessorContext<String, Long> context) {
            super.init(context);
            lastOffset = ends.getOrDefault(context.taskId().partition(), 0L) - 1;
            context.schedule(PeerJob.FLUSH_DELAY, PunctuationType.WALL_CLOCK_TIME, this::forward);
        }

        @Override
        public void process(Record<ByteBuffer, ByteBuffer> record) {
            counting.count(0, record.value(), sums::add);
            if (context().recordMetadata().orElseThrow().offset() == lastOffset) {
                long now = context().currentSystemTimeMs();
                forward(now);
                context().forward(new Record<>(END, 0L, now));
            }
        }

        private void forward(long now) {
            sums.drainTo((counter, sum) -> context().forward(new Record<>(counter.name(), sum, now)));
        }
    }

    private static final class RunningTotals extends ContextualProcessor<String, Long, Void, Void> {
        private final Totals totals;
        private final Runnable onEnd;

        RunningTotals(PeerJob job, Runnable onEnd) {
            this.totals = new Totals(job);
            this.onEnd = onEnd;
        }

        @Override
        public void init(ProcessorContext<Void, Void> context) {
            super.init(context);
            context.schedule(Duration.ofSeconds(1), PunctuationType.WALL_CLOCK_TIME, now -> totals.write());
        }

        @Override
        public void process(Record<String, Long> sum) {
            if (sum.key().equals(END)) {
                totals.write();
                onEnd.run();
                return;
            }
            KeyValueStore<String, Long> store = context().getStateStore(STORE);
            Long before = store.get(sum.key());
            long total = sum.value() + (before == null ? 0 : before);
            store.put(sum.key(), total);
            totals.set(sum.key(), total);
        }

        @Override
        public void close() {
            totals.close();
        }
    }
}
