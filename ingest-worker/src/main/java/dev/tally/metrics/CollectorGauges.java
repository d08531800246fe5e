package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import java.util.Map;

/**
 * What a collector exports.
 *
 * @param requests how many posts have had each status
 */
public record CollectorGauges(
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
                gauges.set(MetricFamily.COLLECTOR_REQUESTS, Map.of("status", status.toString()), count.doubleValue()));
        gauges.set(MetricFamily.COLLECTOR_SENT_EVENTS, (double) sentEvents);
        gauges.set(MetricFamily.COLLECTOR_CONNECTED, connected ? 1 : 0);
        gauges.set(MetricFamily.SPOOL_BYTES, (double) spoolBytes);
        gauges.set(MetricFamily.SPOOL_OVERSIZED_BYTES, (double) oversizedBytes);
        gauges.set(MetricFamily.SPOOL_LIMIT_BYTES, (double) limitBytes);
        return PrometheusText.of(registry, store);
    }
}
