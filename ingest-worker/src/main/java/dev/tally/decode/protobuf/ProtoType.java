package dev.tally.decode.protobuf;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;

/** The types of a Protobuf field, each with the wire type of its values. */
public enum ProtoType {
    INT32(ProtoInput.VARINT),
    INT64(ProtoInput.VARINT),
    UINT32(ProtoInput.VARINT),
    UINT64(ProtoInput.VARINT),
    SINT32(ProtoInput.VARINT),
    SINT64(ProtoInput.VARINT),
    BOOL(ProtoInput.VARINT),
    FIXED32(ProtoInput.FOUR_BYTES),
    SFIXED32(ProtoInput.FOUR_BYTES),
    FLOAT(ProtoInput.FOUR_BYTES),
    FIXED64(ProtoInput.EIGHT_BYTES),
    SFIXED64(ProtoInput.EIGHT_BYTES),
    DOUBLE(ProtoInput.EIGHT_BYTES),
    STRING(ProtoInput.DELIMITED),
    BYTES(ProtoInput.DELIMITED),
    ENUM(ProtoInput.VARINT),
    MESSAGE(ProtoInput.DELIMITED),
    /** Its values are entries: messages with the key in field 1 and the value in field 2. */
    MAP(ProtoInput.DELIMITED),
    /** A type that none of the files at hand defines. */
    UNDEFINED(ProtoInput.DELIMITED);

    final int wireType;

    ProtoType(int wireType) {
        this.wireType = wireType;
    }

    static Optional<ProtoType> scalar(String keyword) {
        return EnumSet.range(INT32, BYTES).stream()
                .filter(type -> type.name().toLowerCase(Locale.ROOT).equals(keyword))
                .findAny();
    }

    /** The whole number that these bits stand for. An unsigned one above 2^63 comes out negative. */
    long number(long bits) {
        return switch (this) {
            case INT32, SFIXED32, ENUM -> (int) bits;
            case UINT32, FIXED32 -> bits & 0xFFFF_FFFFL;
            case SINT32 -> ((int) bits >>> 1) ^ -((int) bits & 1);
            case SINT64 -> (bits >>> 1) ^ -(bits & 1);
            default -> bits;
        };
    }

    /** A map's key that is not text, as Protobuf's JSON spells it. */
    String keyText(long key) {
        return this == BOOL
                ? Boolean.toString(key != 0)
                : isUnsigned64() ? Long.toUnsignedString(key) : Long.toString(key);
    }

    boolean isUnsigned64() {
        return this == UINT64 || this == FIXED64;
    }
}
