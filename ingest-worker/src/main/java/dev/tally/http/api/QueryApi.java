package dev.tally.http.api;

import dev.tally.fault.TallyException;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.query.counts.Query;
import dev.tally.query.question.CatchingUpException;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.store.read.CounterSource;
import java.time.Clock;
import java.util.List;
import org.eclipse.jetty.http.HttpStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The routes that need only counts. A worker adds its own to them. */
public final class QueryApi {

    private static final Logger LOG = LoggerFactory.getLogger(QueryApi.class);

    /** It names an event, any will do, so that a flood of other names does not slow a probe. */
    private static final Query.Filter TODAY =
            new Query.Filter(null, List.of("view"), RequestedDates.parse(null, null, "1d"), Granularity.TOTAL, false);

    private final CounterSource source;
    private final Clock clock;
    private volatile String lastProblem = "";

    private QueryApi(CounterSource source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    public static Routes routes(CounterSource source) {
        return routes(source, Clock.systemUTC());
    }

    public static Routes routes(CounterSource source, Clock clock) {
        QueryApi api = new QueryApi(source, clock);
        CountsEndpoint counts = new CountsEndpoint(source, clock);
        return Routes.basic()
                .scoped("GET", "/v1/counts", ScopedAccess.COUNTS, withCatchingUpReply(counts))
                .scoped("POST", "/v1/counts", ScopedAccess.COUNTS, withCatchingUpReply(counts))
                .scoped("GET", "/v1/visitors", ScopedAccess.COUNTS, withCatchingUpReply(counts::answerAboutVisitors))
                .scoped("POST", "/v1/visitors", ScopedAccess.COUNTS, withCatchingUpReply(counts::answerAboutVisitors))
                .scoped("GET", "/v1/top", ScopedAccess.TOP, withCatchingUpReply(new TopEndpoint(source, clock)))
                .get("/v1/export", withCatchingUpReply(new ExportEndpoint(source, clock)))
                .get("/v1/splits", new SplitsEndpoint(source))
                .open(Routes.READY, request -> api.readiness());
    }

    /** Answers 503, naming the HTTP parameter, if the store has never caught up. */
    private static Routes.Endpoint withCatchingUpReply(Routes.Endpoint endpoint) {
        return request -> {
            try {
                return endpoint.answer(request);
            } catch (CatchingUpException e) {
                return Reply.error(
                        HttpStatus.SERVICE_UNAVAILABLE_503, CatchingUpException.message("partial=true"), "partial");
            }
        };
    }

    /** Totals come from every shard, so reading them proves that any entity can be read, and has caught up before. */
    private Reply readiness() {
        try {
            TODAY.on(source.periods(), clock.instant()).readTotals(source, totals -> {});
            lastProblem = "";
            return Reply.healthy();
        } catch (CatchingUpException e) {
            return Reply.error(
                    HttpStatus.SERVICE_UNAVAILABLE_503,
                    "the store's first count, or a recount, has not caught up",
                    null);
        } catch (TallyException e) {
            String problem = String.valueOf(e.getMessage());
            if (!problem.equals(lastProblem)) {
                lastProblem = problem;
                LOG.warn("Not ready: {}", problem);
            }
            // The cause names servers, and this path has no token.
            return Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "the store cannot be read; the log says why", null);
        }
    }
}
