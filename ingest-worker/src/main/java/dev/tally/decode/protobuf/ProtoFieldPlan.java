package dev.tally.decode.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.protobuf.ProtoPlan.Place;
import dev.tally.decode.protobuf.ProtoSchema.Member;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** One thing to do where a message has a certain field: keep its value in a mapped place, or note a oneof's choice. */
final class ProtoFieldPlan {
    /** A map's key that a path names. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record MappedKey(byte[] text, @Nullable Long number, ProtoPlan entry) {}

    final Member member;
    final int number;
    final ProtoType type;
    final boolean repeated;
    /** Null for a oneof's choice. */
    final @Nullable Field field;

    final int unnamedIndex;

    /** What else to do for the same field. */
    @Nullable
    ProtoFieldPlan next;

    /** For a oneof's choice: the places that it empties, and the one that gets the chosen field's name. */
    Place[] rivals = {};

    @Nullable
    Field oneof;

    /** Reads the entries of a map that is kept whole, whose keys no path names. */
    @Nullable
    ProtoPlan otherEntries;

    ProtoType keyType = ProtoType.STRING;
    MappedKey[] keys = {};

    /** The chosen field's name, or the value of an unset text or enum. */
    byte[] text = {};

    private @Nullable ProtoPlans plans;
    private @Nullable ProtoPlan message;
    private int[] enumNumbers = {};
    private byte[][] enumSymbols = {};
    private byte unsetType = Cells.ABSENT;
    private long unsetValue;

    private ProtoFieldPlan(Member member, @Nullable Field field, int unnamedIndex) {
        this.unnamedIndex = unnamedIndex;
        this.member = member;
        this.field = field;
        number = member.number();
        type = member.type();
        repeated = member.repeated();
    }

    static ProtoFieldPlan ofOneof(Member member, Place[] rivals, @Nullable Field oneof) {
        ProtoFieldPlan plan = new ProtoFieldPlan(member, null, -1);
        plan.rivals = rivals;
        plan.oneof = oneof;
        plan.text = member.name().getBytes(UTF_8);
        return plan;
    }

    static ProtoFieldPlan of(ProtoPlans plans, Member member, Place place) {
        ProtoFieldPlan plan = new ProtoFieldPlan(member, place.field(), place.unnamedIndex());
        plan.plans = plans;
        String typeName = Objects.requireNonNullElse(member.typeName(), "");
        if (member.type() == ProtoType.MAP) {
            plan.planMap(plans, place.field());
        } else if (member.type() == ProtoType.ENUM) {
            plan.planEnum(typeName, plans.schema.enums().getOrDefault(typeName, Collections.emptySortedMap()));
        }
        if (member.repeated()) {
            plan.unsetType = Cells.LIST;
            plan.unsetValue = Cells.ROOT;
        } else if (member.unset() != null) {
            plan.planUnset(member.unset());
        }
        return plan;
    }

    private void planMap(ProtoPlans plans, Field map) {
        unsetType = Cells.OBJECT;
        plans.schema.members(member.typeName()).stream()
                .filter(part -> part.number() == 1)
                .forEach(key -> keyType = key.type());
        keys = map.members.entrySet().stream()
                .map(key -> new MappedKey(
                        key.getKey().getBytes(UTF_8),
                        keyNumber(key.getKey()),
                        ProtoPlan.ofEntry(plans, member, key.getValue())))
                .toArray(MappedKey[]::new);
        otherEntries = map.otherMembers == null ? null : ProtoPlan.ofEntry(plans, member, map.otherMembers);
    }

    private @Nullable Long keyNumber(String key) {
        if (keyType == ProtoType.BOOL) {
            return key.equals("true") ? Long.valueOf(1) : key.equals("false") ? Long.valueOf(0) : null;
        }
        return key.matches("0|-?[1-9]\\d{0,17}") ? Long.valueOf(key) : null;
    }

    private void planEnum(String typeName, SortedMap<Integer, String> symbols) {
        boolean isNull = typeName.equals("google.protobuf.NullValue");
        enumNumbers = symbols.keySet().stream().mapToInt(Integer::intValue).toArray();
        enumSymbols = symbols.values().stream()
                .map(symbol -> (isNull ? "" : symbol).getBytes(UTF_8))
                .toArray(byte[][]::new);
    }

    private void planUnset(String value) {
        try {
            switch (type) {
                case STRING, BYTES, ENUM -> {
                    unsetType = Cells.TEXT;
                    text = value.getBytes(UTF_8);
                }
                case BOOL -> {
                    unsetType = Cells.BOOLEAN;
                    unsetValue = value.equals("true") ? 1 : 0;
                }
                case FLOAT, DOUBLE -> {
                    unsetValue = Double.doubleToLongBits(Double.parseDouble(value));
                    unsetType = Cells.FRACTION;
                }
                default -> {
                    unsetValue = Long.decode(value);
                    unsetType = Cells.WHOLE;
                }
            }
        } catch (NumberFormatException infiniteOrHuge) {
            unsetType = Cells.ABSENT;
        }
    }

    /** For a message, which always goes to the same place: the field, or its item. */
    ProtoPlan message(Field place) {
        if (message == null) {
            message = Objects.requireNonNull(plans).of(Objects.requireNonNull(member.typeName()), place);
        }
        return message;
    }

    boolean hasDefault() {
        return unsetType != Cells.ABSENT;
    }

    void setDefault(Cells cells, int row) {
        int cell = row + Objects.requireNonNull(field).cell;
        switch (unsetType) {
            case Cells.TEXT -> cells.setText(cell, text, 0, text.length);
            case Cells.FRACTION -> cells.setNumber(cell, Double.longBitsToDouble(unsetValue));
            default -> cells.set(cell, unsetType, unsetValue);
        }
    }

    /** Null for a number that the schema does not know. */
    byte @Nullable [] symbol(int enumNumber) {
        int index = Arrays.binarySearch(enumNumbers, enumNumber);
        return index < 0 ? null : enumSymbols[index];
    }
}
