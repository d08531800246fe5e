package dev.tally.http.api;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.http.server.Parameters;
import dev.tally.query.counts.CountedDates;
import dev.tally.query.counts.Query;
import dev.tally.query.question.DateRange;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.LastSpan;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.Timeline;
import dev.tally.store.read.CounterSource;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;

/** The parameters that give a range, and the members of an answer that repeat it. */
final class RangeParameters {
    static final int DEFAULT_DAYS = 30;

    private RangeParameters() {}

    static RequestedDates asked(Parameters parameters) {
        return RequestedDates.parse(parameters.one("from"), parameters.one("to"), parameters.one("last"))
                .with(parameters.one("zone"), parameters.one("compare-to"));
    }

    /**
     * A series lists every period, so its range needs two ends.
     *
     * @param historyOf the entities whose counts say how long all history is; empty for the whole store's
     */
    static RequestedDates closed(Query.Filter open, List<String> historyOf, CounterSource source, Instant now) {
        RequestedDates dates = open.dates();
        Granularity step = open.step();
        ZoneId zone = dates.zoneOr(source.periods().zone());
        if (dates.isAll() && step != Granularity.TOTAL) {
            DateRange history = historyOf.isEmpty()
                    ? CountedDates.of(source, zone, now)
                    : CountedDates.ofEntities(source, open.kind(), historyOf, zone, now);
            return dates.between(history.from(), history.to());
        } else if (dates.isEmpty() && step == Granularity.MINUTE) {
            return new RequestedDates(
                    null, null, new LastSpan(LastSpan.Unit.HOURS, 1), dates.zone(), dates.comparison());
        }
        return dates.orLastDays(DEFAULT_DAYS, LocalDate.ofInstant(now, zone));
    }

    /** A total does not list its days, and the commands' default is all history. */
    static void writeDefault(JsonGenerator json, RequestedDates asked, Granularity step) throws IOException {
        if (step == Granularity.TOTAL && asked.from() == null && asked.last() == null) {
            json.writeStringField(
                    "defaultRange",
                    "neither from nor last was given, so this covers " + DEFAULT_DAYS
                            + " days: last=all covers all history");
        }
    }

    static void write(JsonGenerator json, Timeline timeline) throws IOException {
        json.writeStringField("from", timeline.range().from().toString());
        json.writeStringField("to", timeline.range().to().toString());
        if (!timeline.wholeDays()) {
            json.writeStringField("start", timeline.start().toString());
            json.writeStringField("end", timeline.end().plusMillis(1).toString());
        }
    }
}
