package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import java.util.Map;

/**
 * What a collector tells Prometheus.
 *
 * @param requests how many posts have had each status
 */
public record CollectorFigures(
        Map<Integer, ? extends Number> requests,
        long sentEvents,
        boolean connected,
        long spoolBytes,
        long oversizedBytes,
        long limitBytes) {
    public byte[] prometheusText(String store) {
        MetricRegistry registry = new MetricRegistry();
        Gauges gauges = new Gauges(registry);
        requests.forEach((status, count) ->
                gauges.set(Family.COLLECTOR_REQUESTS, Map.of("status", status.toString()), count.doubleValue()));
        gauges.set(Family.COLLECTOR_SENT_EVENTS, (double) sentEvents);
        gauges.set(Family.COLLECTOR_CONNECTED, connected ? 1 : 0);
        gauges.set(Family.SPOOL_BYTES, (double) spoolBytes);
        gauges.set(Family.SPOOL_OVERSIZED_BYTES, (double) oversizedBytes);
        gauges.set(Family.SPOOL_LIMIT_BYTES, (double) limitBytes);
        return PrometheusText.of(registry, store);
    }
}
