package dev.tally.decode.avro;

import dev.tally.decode.field.Cells;
import dev.tally.mapping.MappingVersion;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The logical types of Avro that change what a mapped value means. */
public enum AvroLogicalType {
    DATE(Cells.LOCAL_TIME, 1),
    TIMESTAMP_MILLIS(Cells.INSTANT, 1),
    TIMESTAMP_MICROS(Cells.INSTANT, 1_000),
    TIMESTAMP_NANOS(Cells.INSTANT, 1_000_000),
    LOCAL_TIMESTAMP_MILLIS(Cells.LOCAL_TIME, 1),
    LOCAL_TIMESTAMP_MICROS(Cells.LOCAL_TIME, 1_000),
    LOCAL_TIMESTAMP_NANOS(Cells.LOCAL_TIME, 1_000_000),
    DECIMAL(Cells.TEXT, 1),
    BINARY_UUID(Cells.TEXT, 1);

    private static final long DAY_MILLIS = 86_400_000;
    private static final int MOST_DECIMAL_BYTES = 64;

    final byte cellType;
    private final long unitsPerMilli;

    AvroLogicalType(byte cellType, long unitsPerMilli) {
        this.cellType = cellType;
        this.unitsPerMilli = unitsPerMilli;
    }

    public static @Nullable AvroLogicalType of(Schema schema, MappingVersion version) {
        if (version.readsShippedRecords()
                && schema.getType() == Schema.Type.INT
                && "io.debezium.time.Date".equals(schema.getProp("connect.name"))) {
            return DATE;
        }
        LogicalType type = LogicalTypes.fromSchemaIgnoreInvalid(schema);
        return switch (type == null ? "" : type.getName()) {
            case "date" -> DATE;
            case "timestamp-millis" -> TIMESTAMP_MILLIS;
            case "timestamp-micros" -> TIMESTAMP_MICROS;
            case "timestamp-nanos" -> TIMESTAMP_NANOS;
            case "local-timestamp-millis" -> LOCAL_TIMESTAMP_MILLIS;
            case "local-timestamp-micros" -> LOCAL_TIMESTAMP_MICROS;
            case "local-timestamp-nanos" -> LOCAL_TIMESTAMP_NANOS;
            case "decimal" -> DECIMAL;
            case "uuid" -> schema.getType() == Schema.Type.FIXED ? BINARY_UUID : null;
            default -> null;
        };
    }

    long millis(long time) {
        return unitsPerMilli != 1 ? Math.floorDiv(time, unitsPerMilli) : this == DATE ? time * DAY_MILLIS : time;
    }

    /** A time as ISO 8601. */
    public String text(long time) {
        Instant instant = Instant.ofEpochMilli(millis(time));
        return cellType == Cells.INSTANT
                ? instant.toString()
                : LocalDateTime.ofInstant(instant, ZoneOffset.UTC).toString();
    }

    /** A UUID or a decimal in its usual spelling. */
    public String text(Schema schema, byte[] bytes, int start, int length) {
        if (this == BINARY_UUID) {
            ByteBuffer halves = ByteBuffer.wrap(bytes, start, length);
            return new UUID(halves.getLong(), halves.getLong()).toString();
        }
        if (length == 0 || length > MOST_DECIMAL_BYTES) {
            return "NaN";
        }
        int scale = schema.getObjectProp("scale") instanceof Number number ? number.intValue() : 0;
        return new BigDecimal(new BigInteger(bytes, start, length), scale)
                .stripTrailingZeros()
                .toPlainString();
    }
}
