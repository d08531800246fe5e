package dev.tally.decode.avro;

import java.util.List;
import org.apache.avro.Schema;

/** How to pass a plain value, or a plain value or null, in the bits of one byte. */
final class AvroShape {
    /** The length of a value that is neither text nor a number. */
    static final int FIXED_BYTES = 0x0F;

    static final int TEXT = 0x10;
    static final int NUMBER = 0x20;
    static final int OPTIONAL = 0x40;
    static final int NULL_FIRST = 0x80;
    /** The value is not plain. */
    static final int NONE = -1;

    private AvroShape() {}

    static int of(Schema schema) {
        return switch (schema.getType()) {
            case NULL -> 0;
            case BOOLEAN -> 1;
            case FLOAT -> Float.BYTES;
            case DOUBLE -> Double.BYTES;
            case STRING, BYTES -> TEXT;
            case INT, LONG -> NUMBER;
            case UNION -> ofUnion(schema.getTypes());
            default -> NONE;
        };
    }

    private static int ofUnion(List<Schema> branches) {
        if (branches.size() != 2 || branches.stream().noneMatch(Schema::isNullable)) {
            return NONE;
        }
        boolean nullFirst = branches.get(0).isNullable();
        int value = of(branches.get(nullFirst ? 1 : 0));
        return value == NONE ? NONE : value | OPTIONAL | (nullFirst ? NULL_FIRST : 0);
    }
}
