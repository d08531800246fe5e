package dev.tally.collect;

import dev.tally.decode.topic.Decoders;
import dev.tally.event.IdRange;
import dev.tally.event.RangeCheckedDecoder;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.metrics.CollectorGauges;
import dev.tally.metrics.WorkerMonitor;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running collector: HTTP into the spool, and the spool into Kafka. Closing it drains both, in that order. */
public final class Collector implements AutoCloseable {
    public static final String EVENTS = "/v1/events";

    private static final Logger LOG = LoggerFactory.getLogger(Collector.class);

    /** The zone serves only to check times; a worker places them in the store's own. */
    public record Target(
            KafkaSettings kafka, String topic, Mapping mapping, ZoneId zone, Supplier<List<IdRange>> ranges) {}

    private final Spool spool;
    private final SpoolSender sender;
    private final HttpService service;

    public Collector(CollectSettings settings, HttpSettings http, Target target, InstantSource clock) {
        Supplier<BodyValidator> validators = () -> new BodyValidator(
                target.topic(),
                new RangeCheckedDecoder(new Decoders(null).create(target.mapping(), target.zone()), target.ranges()),
                target.mapping().rules(target.topic()).recordsAreLists());
        spool = new Spool(
                settings.spool(), settings.spoolBytes(), target.kafka().name(), target.topic());
        sender = new SpoolSender(target.kafka(), spool);
        try {
            service = HttpService.start(
                    http, routes(new EventsEndpoint(settings, http, spool, validators, clock), target));
        } catch (RuntimeException e) {
            spool.close();
            throw e;
        }
        sender.start();
        LOG.info("Collecting for the topic {} through the spool {}", target.topic(), spool.directory());
    }

    private Routes routes(EventsEndpoint events, Target target) {
        return Routes.basic()
                .selfGuarded("POST", EVENTS, events)
                .selfGuarded("OPTIONS", EVENTS, events::preflight)
                .open("/metrics", request -> metrics(events, target.kafka().name()))
                // Not Kafka's state: taking events while it is down is what a collector is for.
                .open(Routes.READY, request -> readiness());
    }

    private Reply readiness() {
        if (spool.isFull()) {
            return Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "the spool is full", null);
        }
        return spool.isWritable()
                ? Reply.healthy()
                : Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "the spool cannot be written", null);
    }

    private Reply metrics(EventsEndpoint events, String store) {
        var gauges = new CollectorGauges(
                events.requestsByStatus(),
                sender.sentEvents(),
                sender.isConnected(),
                spool.unsentBytes(),
                spool.oversizedBytes(),
                spool.limit());
        return new Reply(
                HttpStatus.OK_200, WorkerMonitor.PROMETHEUS_TYPE, ByteBuffer.wrap(gauges.prometheusText(store)));
    }

    @Override
    public void close() {
        service.close();
        sender.close();
        if (spool.unsentBytes() > 0) {
            LOG.warn(
                    "{} bytes stay in {} for the next collector there to send", spool.unsentBytes(), spool.directory());
        } else if (!spool.isFinished()) {
            LOG.warn(
                    "Kafka may have left the last transaction open. The next collector in {} will check",
                    spool.directory());
        }
        spool.close();
    }
}
