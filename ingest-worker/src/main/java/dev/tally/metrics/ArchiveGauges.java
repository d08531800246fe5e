package dev.tally.metrics;

import com.codahale.metrics.MetricRegistry;
import dev.tally.archive.ArchiveLag;
import java.util.Map;

/** What an archiver exports. */
public final class ArchiveGauges {
    private ArchiveGauges() {}

    public static byte[] prometheusText(ArchiveLag lag, String store) {
        MetricRegistry registry = new MetricRegistry();
        Gauges gauges = new Gauges(registry);
        gauges.set(MetricFamily.ARCHIVE_WAITING, lag.isWaiting() ? 1 : 0);
        lag.entries().forEach((partition, entry) -> {
            Map<String, String> labels = Gauges.labelsOf(partition);
            gauges.set(MetricFamily.ARCHIVE_LAG_RECORDS, labels, (double) entry.records());
            gauges.set(MetricFamily.ARCHIVE_LAG_SECONDS, labels, entry.age().toMillis() / 1e3);
        });
        return PrometheusText.of(registry, store);
    }
}
