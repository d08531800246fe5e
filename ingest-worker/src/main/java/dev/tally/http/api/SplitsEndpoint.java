package dev.tally.http.api;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.mapping.SplitFields;
import dev.tally.store.read.CounterSource;
import java.io.IOException;
import java.util.Map;
import java.util.SortedSet;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** GET /v1/splits: what {@code where} and {@code by} can name. */
record SplitsEndpoint(CounterSource source) implements Routes.Endpoint {
    @Override
    public Reply answer(Request request) {
        var unused = new Parameters(request, Map.of());
        SplitFields fields = source.mappings(remembered -> false).splitFields();
        return Reply.json(HttpStatus.OK_200, json -> {
            json.writeArrayFieldStart("kinds");
            for (var kind : fields.byKind().entrySet()) {
                json.writeStartObject();
                json.writeStringField("kind", kind.getKey());
                writeSplits(json, kind.getValue());
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    static void writeSplits(JsonGenerator json, Map<String, SortedSet<String>> fields) throws IOException {
        json.writeObjectFieldStart("splits");
        for (var field : fields.entrySet()) {
            json.writeFieldName(field.getKey());
            String[] values = field.getValue().toArray(String[]::new);
            json.writeArray(values, 0, values.length);
        }
        json.writeEndObject();
    }
}
