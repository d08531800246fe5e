package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import dev.tally.decode.avro.AvroLogicalType;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/** Reads an Avro datum as JSON that a mapping counts alike: unions are unwrapped, and logical types spelled out. */
final class AvroAsJson implements DatumReader<byte[]> {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(RecordLimits.NESTING)
                    .build())
            .build();

    private final IdentityHashMap<Schema, Optional<AvroLogicalType>> logicalTypes = new IdentityHashMap<>();
    private final ByteArrayOutputStream json = new ByteArrayOutputStream();
    private Schema root = Schema.create(Schema.Type.NULL);
    private boolean wroteBase64;

    @Override
    public void setSchema(Schema schema) {
        root = schema;
    }

    @Override
    public byte[] read(byte @Nullable [] unused, Decoder in) throws IOException {
        json.reset();
        wroteBase64 = false;
        try (JsonGenerator out = JSON.createGenerator(json)) {
            copy(root, in, out);
        }
        return json.toByteArray();
    }

    /** Whether the last datum held bytes that are not UTF-8, which JSON cannot carry as they are. */
    boolean wroteBase64() {
        return wroteBase64;
    }

    private void copy(Schema schema, Decoder in, JsonGenerator out) throws IOException {
        if (json.size() > RecordLimits.RECORD_BYTES) {
            throw new IOException("the next is over " + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
        }
        switch (schema.getType()) {
            case NULL -> out.writeNull();
            case BOOLEAN -> out.writeBoolean(in.readBoolean());
            case INT, LONG -> writeNumber(schema, in.readLong(), out);
            case FLOAT -> out.writeNumber((double) in.readFloat());
            case DOUBLE -> out.writeNumber(in.readDouble());
            case STRING, BYTES -> writeBytes(schema, in.readBytes(null), out);
            case FIXED -> {
                byte[] bytes = new byte[schema.getFixedSize()];
                in.readFixed(bytes);
                writeBytes(schema, ByteBuffer.wrap(bytes), out);
            }
            case ENUM -> out.writeString(schema.getEnumSymbols().get(in.readEnum()));
            case UNION -> copy(schema.getTypes().get(in.readIndex()), in, out);
            case ARRAY -> {
                out.writeStartArray();
                for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
                    copy(schema.getElementType(), in, out);
                }
                out.writeEndArray();
            }
            case MAP -> {
                out.writeStartObject();
                for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
                    out.writeFieldName(in.readString());
                    copy(schema.getValueType(), in, out);
                }
                out.writeEndObject();
            }
            case RECORD -> {
                out.writeStartObject();
                for (Schema.Field field : schema.getFields()) {
                    out.writeFieldName(field.name());
                    copy(field.schema(), in, out);
                }
                out.writeEndObject();
            }
        }
    }

    private void writeNumber(Schema schema, long number, JsonGenerator out) throws IOException {
        AvroLogicalType logical = logical(schema);
        if (logical == null) {
            out.writeNumber(number);
        } else {
            out.writeString(logical.text(number));
        }
    }

    private void writeBytes(Schema schema, ByteBuffer bytes, JsonGenerator out) throws IOException {
        AvroLogicalType logical = logical(schema);
        int start = bytes.arrayOffset() + bytes.position();
        int length = bytes.remaining();
        if (logical != null) {
            out.writeString(logical.text(schema, bytes.array(), start, length));
            return;
        }
        try {
            out.writeString(StandardCharsets.UTF_8.newDecoder().decode(bytes).toString());
        } catch (CharacterCodingException e) {
            wroteBase64 = true;
            out.writeBinary(bytes.array(), start, length);
        }
    }

    private @Nullable AvroLogicalType logical(Schema schema) {
        return logicalTypes
                .computeIfAbsent(
                        schema, unused -> Optional.ofNullable(AvroLogicalType.of(schema, MappingVersion.CURRENT)))
                .orElse(null);
    }
}
