package dev.tally.http.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.tally.event.Series;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.EntityCounts;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.PeriodSums;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.Question;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.question.Timeline;
import dev.tally.query.visitors.VisitorQuestion;
import dev.tally.store.format.Layout;
import dev.tally.store.format.Sketch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the answer of /v1/counts or /v1/visitors. */
final class CountsJson {
    private static final int MAX_AXES = 32;

    /** A timeline's keys, and its labels as a JSON array. */
    private static final class Axis {
        private final Timeline timeline;
        private final int[] keys;
        private final SerializedString labels;

        Axis(Timeline timeline) {
            this.timeline = timeline;
            keys = timeline.keys();
            labels = labels(keys);
        }

        SerializedString labels(int[] some) {
            return new SerializedString(Arrays.stream(some)
                    .mapToObj(key -> '"' + timeline.label(key) + '"')
                    .collect(Collectors.joining(",", "[", "]")));
        }
    }

    // A site asks for the same few ranges all day, and spelling out their dates costs more than the counts.
    private final Map<Timeline, Axis> axes = new ConcurrentHashMap<>();

    /** Without periods, there are only totals. */
    void write(
            JsonGenerator json,
            Question question,
            Answer answer,
            List<IncompleteRange> incompleteRanges,
            Answer.Detail detail,
            boolean withPeriods,
            Instant now)
            throws IOException {
        Query query = question.query();
        Axis axis = axis(query.timeline());
        Axis previous = query.previous() == null ? null : axis(query.previous());
        if (question instanceof VisitorQuestion visitors) {
            json.writeBooleanField("estimate", true);
            json.writeNumberField("standardError", Sketch.STANDARD_ERROR);
            json.writeBooleanField("enabled", visitors.isEnabled());
            json.writeBooleanField("widened", visitors.widened());
        }
        json.writeStringField("zone", zoneOf(query));
        json.writeStringField("step", query.timeline().step().label());
        writeFreshness(json, answer.coverage().asOf(), now, incompleteRanges);
        writeRange(json, axis, incompleteRanges, withPeriods);
        if (previous != null) {
            json.writeObjectFieldStart("previous");
            writeRange(json, previous, incompleteRanges, withPeriods);
            json.writeEndObject();
        }
        json.writeStringField("detail", detail.name().toLowerCase(Locale.ROOT));
        json.writeArrayFieldStart("entities");
        for (EntityCounts entity : answer.entities()) {
            json.writeStartObject();
            json.writeStringField("entity", entity.entity());
            writeCounters(json, entity, axis, previous, detail == Answer.Detail.SERIES);
            json.writeEndObject();
        }
        json.writeEndArray();
        if (answer.sum() != null) {
            json.writeObjectFieldStart("sum");
            writeCounters(json, answer.sum(), axis, previous, withPeriods);
            json.writeEndObject();
        }
    }

    static String zoneOf(Query query) {
        return Layout.nameOf(query.timeline().zone());
    }

    private Axis axis(Timeline timeline) {
        if (axes.size() > MAX_AXES) {
            axes.clear();
        }
        return axes.computeIfAbsent(timeline, Axis::new);
    }

    static void writeFreshness(
            JsonGenerator json, @Nullable Instant asOf, Instant now, List<IncompleteRange> incompleteRanges)
            throws IOException {
        json.writeObjectField("asOf", asOf == null ? null : asOf.toString());
        json.writeObjectField(
                "ageSeconds",
                asOf == null ? null : Math.max(0, Duration.between(asOf, now).toSeconds()));
        json.writeBooleanField("complete", incompleteRanges.isEmpty());
        json.writeArrayFieldStart("incomplete");
        for (IncompleteRange incomplete : incompleteRanges) {
            json.writeStartObject();
            json.writeStringField("reason", incomplete.reason().label());
            json.writeStringField("from", incomplete.from().toString());
            json.writeStringField("to", incomplete.to().toString());
            json.writeStringField("message", incomplete.message());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    static void writeUnknown(JsonGenerator json, List<EventNames.Unknown> events) throws IOException {
        if (!events.isEmpty()) {
            json.writeArrayFieldStart("unknownEvents");
            for (EventNames.Unknown unknown : events) {
                json.writeStartObject();
                json.writeStringField("event", unknown.event());
                json.writeStringField("message", unknown.message());
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    private static void writeRange(
            JsonGenerator json, Axis axis, List<IncompleteRange> incompleteRanges, boolean withPeriods)
            throws IOException {
        RangeParameters.write(json, axis.timeline);
        if (!withPeriods) {
            return;
        }
        json.writeFieldName("periods");
        json.writeRawValue(axis.labels);
        json.writeFieldName("incompletePeriods");
        int[] incomplete = incompleteRanges.isEmpty()
                ? new int[0]
                : IncompleteRange.keys(incompleteRanges, axis.timeline, axis.keys);
        json.writeRawValue(incomplete.length == axis.keys.length ? axis.labels : axis.labels(incomplete));
    }

    private static void writeCounters(
            JsonGenerator json, EntityCounts entity, Axis axis, @Nullable Axis previous, boolean withSeries)
            throws IOException {
        json.writeArrayFieldStart("counters");
        for (SeriesCounts counter : entity.counters()) {
            json.writeStartObject();
            json.writeStringField("kind", counter.series().kind());
            json.writeStringField("event", counter.series().event());
            writeSplit(json, counter.series());
            writeSums(json, counter.current(), axis, withSeries);
            if (previous != null) {
                json.writeObjectFieldStart("previous");
                writeSums(json, counter.previous(), previous, withSeries);
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        if (entity.omitted() > 0) {
            json.writeNumberField("omittedCounters", entity.omitted());
        }
    }

    private static void writeSplit(JsonGenerator json, Series series) throws IOException {
        if (!series.splits().isEmpty()) {
            json.writeObjectFieldStart("split");
            for (Map.Entry<String, String> split : series.values().entrySet()) {
                json.writeStringField(split.getKey(), split.getValue());
            }
            json.writeEndObject();
        }
    }

    private static void writeSums(JsonGenerator json, PeriodSums sums, Axis axis, boolean withSeries)
            throws IOException {
        json.writeObjectField("total", sums.total());
        if (withSeries) {
            json.writeFieldName("series");
            new SeriesWriter(json).write(sums, axis.keys);
        }
    }
}
