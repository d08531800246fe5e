package dev.tally.benchmarks.workload;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.schemas.Event;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;

/** Records as JSON, with times in ISO 8601. */
final class JsonText {
    interface Fields {
        void write(JsonGenerator json) throws IOException;
    }

    private static final JsonFactory FACTORY = new JsonFactory();

    private JsonText() {}

    static byte[] of(Event event) {
        return object(json -> {
            json.writeStringField("entity", event.entities().get(0));
            json.writeStringField("event", event.event());
            json.writeStringField("time", Objects.requireNonNull(event.time()).toString());
            json.writeStringField("visitor", event.visitor());
            json.writeObjectFieldStart("props");
            for (Map.Entry<String, String> prop : event.props().entrySet()) {
                json.writeStringField(prop.getKey(), prop.getValue());
            }
            json.writeEndObject();
        });
    }

    static byte[] of(GenericRecord record) {
        return object(json -> {
            for (Schema.Field field : record.getSchema().getFields()) {
                Object value = record.get(field.pos());
                boolean time = field.schema().getLogicalType() != null;
                json.writeObjectField(
                        field.name(), time ? Instant.ofEpochMilli((Long) value).toString() : value);
            }
        });
    }

    static byte[] object(Fields fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            json.writeStartObject();
            fields.write(json);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
