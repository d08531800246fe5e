package dev.tally.metrics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.Metric;
import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Snapshot;
import dev.tally.ingest.flush.IngestMeters;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Exemplars;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.Quantiles;
import io.prometheus.metrics.model.snapshots.SummarySnapshot;
import io.prometheus.metrics.model.snapshots.SummarySnapshot.SummaryDataPointSnapshot;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A registry in Prometheus's text format, with the store's name as a label on everything. */
final class PrometheusText {
    private static final double[] QUANTILES = {0.5, 0.99};

    private record DataPoint(Labels labels, Metric metric) {
        double value() {
            return metric instanceof Counter counter
                    ? counter.getCount()
                    : ((Number) ((Gauge<?>) metric).getValue()).doubleValue();
        }

        SummaryDataPointSnapshot summary() {
            IngestMeters.SummingTimer timer = (IngestMeters.SummingTimer) metric;
            Snapshot recent = timer.getSnapshot();
            Quantiles.Builder quantiles = Quantiles.builder();
            for (double quantile : QUANTILES) {
                quantiles.quantile(quantile, recent.getValue(quantile) / 1e9);
            }
            return new SummaryDataPointSnapshot(
                    timer.getCount(), timer.totalNanos() / 1e9, quantiles.build(), labels, Exemplars.EMPTY, 0);
        }
    }

    private PrometheusText() {}

    static byte[] of(MetricRegistry registry, String store) {
        Map<MetricFamily, List<DataPoint>> families = new EnumMap<>(MetricFamily.class);
        registry.getMetrics().forEach((text, metric) -> {
            MeterName name = MeterName.parse(text);
            Labels.Builder labels = Labels.builder().label("store", store);
            name.labels().forEach(labels::label);
            families.computeIfAbsent(name.family(), unused -> new ArrayList<>())
                    .add(new DataPoint(labels.build(), metric));
        });
        List<MetricSnapshot> snapshots = new ArrayList<>();
        families.forEach((family, points) -> snapshots.add(snapshot(family, points)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(out, new MetricSnapshots(snapshots));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private static MetricSnapshot snapshot(MetricFamily family, List<DataPoint> points) {
        MetricMetadata metadata = new MetricMetadata("tally_" + family.key(), family.help);
        return switch (family.type) {
            case GAUGE ->
                new GaugeSnapshot(
                        metadata,
                        points.stream()
                                .map(point -> new GaugeDataPointSnapshot(point.value(), point.labels(), null))
                                .toList());
            case COUNTER ->
                new CounterSnapshot(
                        metadata,
                        points.stream()
                                .map(point -> new CounterDataPointSnapshot(point.value(), point.labels(), null, 0))
                                .toList());
            case SUMMARY ->
                new SummarySnapshot(
                        metadata, points.stream().map(DataPoint::summary).toList());
        };
    }
}
