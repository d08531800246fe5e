package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.jmx.JmxReporter;
import dev.tally.ingest.loop.PartitionProgress;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.kafka.KafkaSettings;
import dev.tally.metrics.member.MemberName;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.support.RepeatingTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a worker's gauges current from threads of its own, so that neither a scrape nor a gauge waits on an outage. */
public final class WorkerMonitor implements AutoCloseable {
    public static final String PROMETHEUS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private static final Logger LOG = LoggerFactory.getLogger(WorkerMonitor.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    /** So that sampling does not slow the worker's start. */
    private static final Duration INITIAL_DELAY = Duration.ofMillis(500);

    private final MetricRegistry registry;
    private final WorkerLiveness liveness;
    private final String store;
    private final KafkaMonitor kafka;
    private final RedisMonitor redis;
    private final GroupInspector inspector;
    private final MemberName name;
    private final JmxReporter jmx;
    private final List<RepeatingTask> tasks = new ArrayList<>();

    public WorkerMonitor(
            MetricRegistry registry,
            WorkerLiveness liveness,
            Supplier<KafkaSettings> topics,
            ScriptRunner servers,
            StoreSettings settings) {
        this.registry = registry;
        this.liveness = liveness;
        store = settings.name();
        kafka = new KafkaMonitor(topics);
        redis = new RedisMonitor(servers);
        inspector = new GroupInspector(kafka, servers, settings, redis);
        name = new MemberName(
                () -> liveness.progress().assigned(),
                () -> kafka.tryCall(() -> kafka.group().members()));
        jmx = JmxReporter.forRegistry(registry)
                .inDomain("tally")
                .convertDurationsTo(TimeUnit.SECONDS)
                .createsObjectNamesWith(
                        (type, domain, meter) -> MeterName.parse(meter).forJmx(domain, settings.name()))
                .build();
        jmx.start();
        Gauges redisGauges = new Gauges(registry);
        schedule(() -> updateRedis(redisGauges));
        schedule(name::update);
        schedule(new BackupGauges(registry, kafka, servers, settings)::update);
        schedule(new WorkerGauges(registry, liveness, kafka, redis, servers, settings)::update);
    }

    private void schedule(Runnable update) {
        Runnable guarded = () -> {
            try {
                update.run();
            } catch (RuntimeException e) {
                LOG.debug("Some gauges were not updated", e);
            }
        };
        tasks.add(new RepeatingTask("tally-monitor", INITIAL_DELAY, INTERVAL, guarded));
    }

    private void updateRedis(Gauges gauges) {
        redis.sample();
        gauges.set(MetricFamily.REDIS_UP, redis.failure() == null ? 1 : 0);
        for (RedisHealth server : redis.servers()) {
            Map<String, String> labels = Map.of("server", server.address());
            if (server.reports("used_memory")) {
                gauges.set(MetricFamily.REDIS_MEMORY_USED_BYTES, labels, (double) server.usedBytes());
            }
            if (server.reports("maxmemory")) {
                gauges.set(MetricFamily.REDIS_MEMORY_LIMIT_BYTES, labels, (double) server.limitBytes());
            }
            if (server.reports("used_cpu_user")) {
                gauges.set(MetricFamily.REDIS_CPU_SECONDS, labels, server.cpuSeconds());
            }
        }
        gauges.removeUnset();
    }

    public byte[] prometheusText() {
        return PrometheusText.of(registry, store);
    }

    /** The whole group, and what this worker waits for. */
    public Overview overview() {
        PartitionProgress progress = liveness.progress();
        String outage = progress.outage();
        return new HealthChecks(
                        inspector.cachedState(), HealthChecks.MAX_LAG, outage == null ? progress.hold() : outage)
                .overview(name.get());
    }

    @Override
    public void close() {
        tasks.forEach(RepeatingTask::close);
        jmx.close();
        kafka.close();
    }
}
