package dev.tally.http.api;

import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.rows.RankingRows;
import dev.tally.query.top.Ranking;
import dev.tally.query.top.ValueRanking;
import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.util.List;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** GET /v1/top with an entity: the leading values of one of its breakdowns or splits. */
final class TopValuesEndpoint {
    private final CounterSource source;
    private final EventNames eventNames;

    TopValuesEndpoint(CounterSource source, EventNames eventNames) {
        this.source = source;
        this.eventNames = eventNames;
    }

    Reply answer(
            Request request,
            Parameters parameters,
            Query.Filter filter,
            Instant now,
            ValueRanking.Subject subject,
            int limit) {
        ValueRanking ranking = ValueRanking.of(source, filter, now, subject, limit);
        Query query = ranking.query();
        List<IncompleteRange> incomplete =
                ScopedAccess.shown(request, IncompleteRange.find(ranking.coverage(), query.whole(), now));
        RowReplies rows = RowReplies.askedFor(parameters, "json");
        if (rows != null) {
            return rows.ofRanking(RankingRows.ofValues(ranking), ranking.coverage(), incomplete);
        }
        List<EventNames.Unknown> unknown = ScopedAccess.readsAll(request)
                ? eventNames.unknown(query, ranking.coverage(), ranking.countedEvents())
                : List.of();
        return Reply.json(HttpStatus.OK_200, json -> {
            CountsJson.writeUnknown(json, unknown);
            TopEndpoint.writeRange(json, parameters, query);
            CountsJson.writeFreshness(json, ranking.coverage().asOf(), now, incomplete);
            json.writeStringField("kind", query.kind());
            json.writeStringField("entity", subject.entity());
            json.writeStringField("by", subject.field());
            json.writeNumberField("valueCount", ranking.total());
            if (ranking.nextOffset() != null) {
                json.writeObjectField("nextOffset", ranking.nextOffset());
            }
            json.writeArrayFieldStart("values");
            for (Ranking.Row row : ranking.rows()) {
                json.writeStartObject();
                json.writeStringField(subject.field(), row.entity());
                json.writeObjectField("count", row.count());
                if (row.previous() != null) {
                    json.writeObjectField("previous", row.previous());
                }
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }
}
