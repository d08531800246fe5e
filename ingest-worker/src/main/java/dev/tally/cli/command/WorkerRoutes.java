package dev.tally.cli.command;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.http.api.Dashboard;
import dev.tally.http.api.QueryApi;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.ingest.loop.WorkerLiveness;
import dev.tally.metrics.Overview;
import dev.tally.metrics.WorkerMonitor;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.rows.DataRows;
import dev.tally.store.read.CounterSource;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** All that a worker serves. */
public final class WorkerRoutes {
    /** Made at the first request, not while the worker starts. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private WorkerRoutes() {}

    static Routes of(CounterSource counts, WorkerMonitor monitor, WorkerLiveness liveness) {
        return Dashboard.addTo(QueryApi.routes(counts), counts)
                .open(Routes.LIVE, request -> liveness(liveness))
                .open("/metrics", request -> ok(WorkerMonitor.PROMETHEUS_TYPE, monitor.prometheusText()))
                .get("/v1/status", request -> status(request, monitor));
    }

    public static Reply liveness(WorkerLiveness liveness) {
        return liveness.isStuck()
                ? Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "the worker is stuck", null)
                : Reply.healthy();
    }

    private static Reply status(Request request, WorkerMonitor monitor) {
        Parameters parameters = new Parameters(request, Map.of("format", 1, "table", 1));
        return switch (Objects.requireNonNullElse(parameters.one("format"), "json")) {
            case "json" -> asJson(monitor.overview());
            case "csv" -> asCsv(monitor.overview(), Objects.requireNonNullElse(parameters.one("table"), "partitions"));
            default -> throw new BadParameterException("format", "must be json or csv");
        };
    }

    private static Reply asCsv(Overview overview, String name) {
        Overview.Table table = Stream.of(Overview.Table.values())
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new BadParameterException("table", "must be partitions, checks or rejects"));
        StringWriter text = new StringWriter();
        try (DataRows rows = DataRows.csv(text, table.columns())) {
            overview.forEachRow(table, rows::add);
        }
        return ok("text/csv; charset=utf-8", text.toString().getBytes(StandardCharsets.UTF_8))
                .with(
                        "Content-Disposition",
                        "attachment; filename=\"" + table.name().toLowerCase(Locale.ROOT) + ".csv\"");
    }

    private static Reply asJson(Overview overview) {
        try {
            return ok("application/json", Json.MAPPER.writeValueAsBytes(overview));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Reply ok(String type, byte[] body) {
        return new Reply(HttpStatus.OK_200, type, ByteBuffer.wrap(body));
    }
}
