package dev.tally.benchmarks.workload;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Timestamp;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;

/** The {@link SiteRecord} as a Protobuf message, with the same fields in the same order. */
public final class SiteProtobuf {
    static final String SCHEMA = SiteRecord.SCHEMA.getFields().stream()
            .map(field -> "  " + type(field.schema()) + " " + field.name() + " = " + number(field.name()) + ";\n")
            .collect(Collectors.joining(
                    "", "syntax = \"proto3\";\nimport \"google/protobuf/timestamp.proto\";\nmessage Site {\n", "}\n"));

    private SiteProtobuf() {}

    public static int number(String field) {
        return SiteRecord.SCHEMA.getField(field).pos() + 1;
    }

    private static String type(Schema schema) {
        return switch (schema.getType()) {
            case UNION ->
                "optional "
                        + type(schema.getTypes().get(schema.getTypes().get(0).isNullable() ? 1 : 0));
            case INT -> "int32";
            case LONG -> schema.getLogicalType() == null ? "int64" : "google.protobuf.Timestamp";
            case BOOLEAN -> "bool";
            default -> schema.getType().getName();
        };
    }

    static byte[] encode(GenericRecord record) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, 512);
        try {
            for (Schema.Field field : SiteRecord.SCHEMA.getFields()) {
                int number = field.pos() + 1;
                Object value = record.get(field.pos());
                if (value instanceof Long millis && field.schema().getLogicalType() != null) {
                    out.writeMessage(
                            number,
                            Timestamp.newBuilder()
                                    .setSeconds(millis / 1_000)
                                    .setNanos((int) (millis % 1_000) * 1_000_000)
                                    .build());
                } else if (value instanceof Double fraction) {
                    out.writeDouble(number, fraction);
                } else if (value instanceof Number whole) {
                    out.writeInt64(number, whole.longValue());
                } else if (value instanceof String text) {
                    out.writeString(number, text);
                } else if (value instanceof Boolean flag
                        && (flag || field.schema().isUnion())) {
                    out.writeBool(number, flag);
                }
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
