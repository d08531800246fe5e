package dev.tally.cli.command;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.http.api.Dashboard;
import dev.tally.http.api.QueryApi;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.metrics.WorkerMonitor;
import dev.tally.store.read.CounterSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpStatus;

/** All that a worker serves. */
public final class WorkerRoutes {
    /** Made at the first request, not while the worker starts. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private WorkerRoutes() {}

    static Routes of(CounterSource counts, WorkerMonitor monitor, WorkerLiveness liveness) {
        return Dashboard.addTo(QueryApi.routes(counts))
                .open(Routes.LIVE, request -> liveness(liveness))
                .open("/metrics", request -> ok(WorkerMonitor.PROMETHEUS_TYPE, monitor.prometheusText()))
                .get("/v1/status", request -> status(monitor));
    }

    public static Reply liveness(WorkerLiveness liveness) {
        return liveness.isStuck()
                ? Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "the worker is stuck", null)
                : Reply.healthy();
    }

    private static Reply status(WorkerMonitor monitor) {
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
