package dev.tally.http.api;

import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.mapping.SplitFields;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.RecordedMappings;
import java.util.List;
import java.util.Locale;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** GET /v1/store: what the store keeps, so that the dashboard offers nothing else. */
record StoreEndpoint(CounterSource source) implements Routes.Endpoint {
    @Override
    public Reply answer(Request request) {
        String resolution = source.periods().resolution().name().toLowerCase(Locale.ROOT);
        long recentMinutes = source.minutes().kept().toMinutes();
        RecordedMappings mappings = source.mappings(RecordedMappings::isRecent);
        SplitFields splits = mappings.splitFields();
        return Reply.json(HttpStatus.OK_200, json -> {
            json.writeStringField("resolution", resolution);
            json.writeNumberField("recentMinutes", recentMinutes);
            json.writeArrayFieldStart("kinds");
            for (String kind : mappings.kinds()) {
                json.writeStartObject();
                json.writeStringField("kind", kind);
                json.writeBooleanField("visitors", hasVisitors(mappings, kind));
                json.writeArrayFieldStart("breakdowns");
                for (String field : splits.breakdownsOf(kind)) {
                    json.writeString(field);
                }
                json.writeEndArray();
                SplitsEndpoint.writeSplits(json, splits.valuesIn(kind));
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    private static boolean hasVisitors(RecordedMappings mappings, String kind) {
        return mappings.entries().stream()
                .flatMap(entry -> entry.visitorRules().stream())
                .anyMatch(rule -> rule.meets(kind, List.of()));
    }
}
