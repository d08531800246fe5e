package dev.tally.http.api;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpStatusException;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.rows.RankingRows;
import dev.tally.query.top.CachedRanking;
import dev.tally.query.top.Ranking;
import dev.tally.query.top.TopLists;
import dev.tally.query.top.ValueRanking;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** GET /v1/top: the leading entities, or how far the scan for them has come. */
final class TopEndpoint implements Routes.Endpoint {
    static final Map<String, Integer> PARAMETERS = Map.ofEntries(
            Map.entry("event", Answer.MAX_COUNTERS),
            Map.entry("where", CountsEndpoint.MAX_CONDITIONS),
            Map.entry("kind", 1),
            Map.entry("entity", 1),
            Map.entry("by", 1),
            Map.entry("offset", 1),
            Map.entry("from", 1),
            Map.entry("to", 1),
            Map.entry("last", 1),
            Map.entry("limit", 1),
            Map.entry("wait", 1),
            Map.entry("partial", 1),
            Map.entry("zone", 1),
            Map.entry("trending", 1),
            Map.entry("format", 1),
            Map.entry("complete", 1));
    static final int MAX_WAIT_SECONDS = 30;

    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(10);
    private static final Duration WAIT_UNDER_LOAD = Duration.ofSeconds(1);

    private final CounterSource source;
    private final Clock clock;
    private final TopLists lists;
    private final EventNames eventNames;
    // A request that waits holds a thread, and counts and probes need theirs.
    private final Semaphore longWaits = new Semaphore(HttpService.MAX_THREADS / 2);

    TopEndpoint(CounterSource source, Clock clock) {
        this.source = source;
        this.clock = clock;
        lists = new TopLists(source, clock);
        eventNames = new EventNames(source);
    }

    @Override
    public Reply answer(Request request) {
        Parameters parameters = new Parameters(request, PARAMETERS);
        int limit = Ranking.parseLimit(parameters.one("limit"), TopLists.MAX_LIMIT);
        Duration wait = parseWait(parameters.one("wait"));
        RowReplies rows = RowReplies.askedFor(parameters, "json");
        Instant now = clock.instant();
        Query.Filter filter = filter(parameters, now);
        Optional<ValueRanking.Subject> subject =
                ValueRanking.Subject.parse(parameters.one("entity"), parameters.one("by"), parameters.one("offset"));
        if (subject.isPresent()) {
            return new TopValuesEndpoint(source, eventNames)
                    .answer(request, parameters, filter, now, subject.get(), limit);
        }
        Query query = Ranking.resolve(filter, source, now);
        TopLists.State state = ask(query, limit, wait);
        CachedRanking cached = state.cached();
        if (rows != null) {
            return asRows(rows, query, cached);
        }
        List<EventNames.Unknown> unknown = cached == null
                ? List.of()
                : eventNames.unknown(
                        query, cached.ranking().coverage(), cached.ranking().countedEvents(query));
        Reply reply = Reply.json(cached == null ? HttpStatus.ACCEPTED_202 : HttpStatus.OK_200, json -> {
            CountsJson.writeUnknown(json, unknown);
            writeRange(json, parameters, query);
            if (state.progress() != null) {
                json.writeNumberField("progressPercent", (int) (100 * state.progress()));
            }
            if (cached != null) {
                write(json, query, cached);
            }
        });
        return cached == null ? reply.with(HttpHeader.RETRY_AFTER.asString(), "1") : reply;
    }

    private static Reply asRows(RowReplies rows, Query query, @Nullable CachedRanking cached) {
        if (cached == null) {
            // A download would take a 202 for the file.
            throw new HttpStatusException(
                    HttpStatus.SERVICE_UNAVAILABLE_503, "the scan is under way: ask the same again");
        }
        Coverage coverage = cached.ranking().coverage();
        return rows.ofRanking(
                RankingRows.ofEntities(query, cached.ranking().rows()),
                coverage,
                IncompleteRange.find(coverage, query.whole(), cached.started()));
    }

    static void writeRange(JsonGenerator json, Parameters parameters, Query query) throws IOException {
        json.writeStringField("zone", CountsJson.zoneOf(query));
        RangeParameters.write(json, query.timeline());
        RangeParameters.writeDefault(json, RangeParameters.asked(parameters), Granularity.TOTAL);
        if (query.previous() != null) {
            json.writeObjectFieldStart("previous");
            RangeParameters.write(json, query.previous());
            json.writeEndObject();
        }
    }

    private Query.Filter filter(Parameters parameters, Instant now) {
        // In any order, the same events are the same question.
        List<String> events = parameters.all("event").stream()
                .filter(event -> !event.isEmpty())
                .sorted()
                .toList();
        RequestedDates dates = RangeParameters.asked(parameters);
        Query.Filter filter = new Query.Filter(
                parameters.one("kind"),
                events,
                SplitSelection.parse(parameters.all("where"), List.of()),
                dates,
                Granularity.TOTAL,
                parameters.isOn("trending", false),
                parameters.isOn("partial", false));
        return filter.with(RangeParameters.closed(filter, List.of(), source, now));
    }

    private static Duration parseWait(@Nullable String text) {
        if (text == null) {
            return DEFAULT_WAIT;
        }
        if (!text.matches("\\d{1,2}") || Integer.parseInt(text) > MAX_WAIT_SECONDS) {
            throw new BadParameterException("wait", "must be whole seconds, from 0 to " + MAX_WAIT_SECONDS);
        }
        return Duration.ofSeconds(Integer.parseInt(text));
    }

    private TopLists.State ask(Query query, int limit, Duration wait) {
        if (!longWaits.tryAcquire()) {
            return lists.ask(query, limit, wait.isZero() ? wait : WAIT_UNDER_LOAD);
        }
        try {
            return lists.ask(query, limit, wait);
        } finally {
            longWaits.release();
        }
    }

    private void write(JsonGenerator json, Query query, CachedRanking cached) throws IOException {
        Coverage coverage = cached.ranking().coverage();
        Instant now = clock.instant();
        // As they were at the scan: that a result has been cached a while does not put the workers behind.
        CountsJson.writeFreshness(
                json, coverage.asOf(), now, IncompleteRange.find(coverage, query.whole(), cached.started()));
        json.writeStringField(
                "scannedAt", cached.started().truncatedTo(ChronoUnit.MILLIS).toString());
        json.writeNumberField(
                "scanAgeSeconds",
                Math.max(0, Duration.between(cached.started(), now).toSeconds()));
        json.writeArrayFieldStart("entities");
        for (Ranking.Row row : cached.ranking().rows()) {
            json.writeStartObject();
            json.writeStringField("kind", row.kind());
            json.writeStringField("entity", row.entity());
            json.writeObjectField("count", row.count());
            if (row.previous() != null) {
                json.writeObjectField("previous", row.previous());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}
