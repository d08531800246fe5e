package dev.tally.collect;

import dev.tally.http.Reply;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpStatus;

/** What a collector tells Prometheus. */
final class CollectorMetrics {
    private CollectorMetrics() {}

    static Reply reply(String store, Spool spool, Sender sender, EventsEndpoint events) {
        Labels labels = Labels.of("store", store);
        CounterSnapshot.Builder requests = counter("tally_collector_requests", "Posts of events, by their answer.");
        events.answers().forEach((status, count) ->
                requests.dataPoint(new CounterDataPointSnapshot(count.doubleValue(), labels.add("status", "" + status), null, 0)));
        MetricSnapshots all = MetricSnapshots.of(
                requests.build(),
                counter("tally_collector_sent_events", "Events that Kafka has confirmed.")
                        .dataPoint(new CounterDataPointSnapshot((double) sender.sentEvents(), labels, null, 0))
                        .build(),
                gauge("tally_collector_connected", "0 once sending to Kafka has failed.", sender.isConnected() ? 1 : 0, labels),
                gauge("tally_spool_bytes", "What waits for Kafka.", spool.unsentBytes(), labels),
                gauge("tally_spool_limit_bytes", "How much may wait.", spool.limit(), labels));
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, all);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Reply(HttpStatus.OK_200, PrometheusTextFormatWriter.CONTENT_TYPE, ByteBuffer.wrap(text.toByteArray()));
    }

    private static CounterSnapshot.Builder counter(String name, String help) {
        return CounterSnapshot.builder().name(name).help(help);
    }

    private static GaugeSnapshot gauge(String name, String help, long value, Labels labels) {
        return GaugeSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(new GaugeDataPointSnapshot((double) value, labels, null))
                .build();
    }
}
