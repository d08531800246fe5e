package dev.tally.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.http.Dashboard;
import dev.tally.http.QueryApi;
import dev.tally.http.Reply;
import dev.tally.http.Routes;
import dev.tally.ingest.Vitals;
import dev.tally.metrics.Monitor;
import dev.tally.store.CounterSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpStatus;

/** All that a worker serves. */
final class WorkerRoutes {
    /** Made at the first request, not while the worker starts. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private WorkerRoutes() {}

    static Routes of(CounterSource counts, Monitor monitor, Vitals vitals) {
        return Dashboard.addTo(QueryApi.routes(counts))
                .open(Routes.LIVE, request -> liveness(vitals))
                .open("/metrics", request -> ok(Monitor.PROMETHEUS_TYPE, monitor.prometheusText()))
                .get("/v1/status", request -> status(monitor));
    }

    static Reply liveness(Vitals vitals) {
        return vitals.isStuck()
                ? Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "the worker is stuck", null)
                : Reply.healthy();
    }

    private static Reply status(Monitor monitor) {
        try {
            return ok("application/json", Json.MAPPER.writeValueAsBytes(monitor.overview()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Reply ok(String type, byte[] body) {
        return new Reply(HttpStatus.OK_200, type, ByteBuffer.wrap(body));
    }
}
