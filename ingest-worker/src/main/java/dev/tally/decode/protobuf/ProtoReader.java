package dev.tally.decode.protobuf;

import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.protobuf.ProtoFieldPlan.MappedKey;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/**
 * Reads Protobuf messages into cells, by the format's own rules: fields come in any order, the last of a scalar wins,
 * messages merge, and lists may be packed or not. No declared length is trusted beyond the bytes that are there.
 */
public final class ProtoReader {
    /** Far beyond the year 9999, and no overflow as milliseconds. */
    private static final long MAX_SECONDS = 1L << 50;

    private static final int SECONDS_TAG = 1 << 3;
    private static final int NANOS_TAG = 2 << 3;

    private final Cells cells;
    private final ProtoInput in = new ProtoInput();
    /** By the cell of a list or map, the row of its last item, as other fields may stand between its items. */
    private int[] lastItems = new int[64];

    public ProtoReader(Cells cells) {
        this.cells = cells;
    }

    public void read(byte[] bytes, int start, int end, ProtoPlan plan) throws Rejection {
        in.reset(bytes, start);
        try {
            readMessage(plan, end, Cells.ROOT, 1);
        } catch (IOException e) {
            throw new Rejection(Reason.MALFORMED, "the Protobuf message is cut off or damaged, or is no " + plan.name);
        }
    }

    private void readMessage(ProtoPlan plan, int end, int row, int depth) throws IOException, Rejection {
        if (depth > RecordLimits.NESTING) {
            throw RejectionMessages.tooDeep();
        }
        int cell = row + plan.field.cell;
        if (plan.isTimestamp) {
            cells.set(cell, Cells.INSTANT, readTimestamp(end));
            return;
        }
        if (cells.type(cell) == Cells.ABSENT) {
            if (!plan.isWrapper) {
                cells.set(cell, Cells.OBJECT, 0);
            }
            int link = cell;
            for (byte[] name : plan.unnamed) {
                link = cells.addMember(link, Objects.requireNonNull(plan.field.otherMembers), name, 0, name.length);
            }
            for (ProtoFieldPlan defaulted : plan.defaulted) {
                defaulted.setDefault(cells, rowOf(defaulted.unnamedIndex, cell, row));
            }
        }
        while (in.position < end) {
            int tag = in.tag(end);
            ProtoFieldPlan step = plan.find(ProtoInput.fieldNumber(tag));
            if (step == null) {
                in.skip(tag, end);
            }
            for (int value = in.position; step != null; step = step.next) {
                in.position = value;
                if (step.field == null) {
                    choose(step, cell, row);
                    in.skip(tag, end);
                } else {
                    readField(step, step.field, tag, end, rowOf(step.unnamedIndex, cell, row), depth);
                }
            }
        }
    }

    private int rowOf(int unnamedIndex, int message, int messageRow) {
        int row = messageRow;
        for (int i = 0; i <= unnamedIndex; i++) {
            row = cells.next(i == 0 ? message : row);
        }
        return row;
    }

    private long readTimestamp(int end) throws IOException, Rejection {
        long seconds = 0;
        int nanos = 0;
        while (in.position < end) {
            int tag = in.tag(end);
            switch (tag) {
                case SECONDS_TAG -> seconds = in.varint(end);
                case NANOS_TAG -> nanos = (int) in.varint(end);
                default -> in.skip(tag, end);
            }
        }
        return 1_000 * Math.max(-MAX_SECONDS, Math.min(MAX_SECONDS, seconds)) + Math.floorDiv(nanos, 1_000_000);
    }

    private void readField(ProtoFieldPlan plan, Field field, int tag, int end, int row, int depth)
            throws IOException, Rejection {

        int wireType = ProtoInput.wireType(tag);
        boolean packed = wireType != plan.type.wireType;
        // The library would pass over such a field, and the record would then count by its defaults.
        if (plan.type == ProtoType.UNDEFINED || (packed && !(plan.repeated && wireType == ProtoInput.DELIMITED))) {
            throw unreadable(plan);
        }
        Field item = field.item;
        if (!plan.repeated) {
            readValue(plan, field, end, row, depth);
        } else if (item == null) {
            in.skip(tag, end);
        } else if (!packed) {
            readValue(plan, item, end, addItem(row + field.cell, item), depth);
        } else {
            for (int listEnd = in.delimitedEnd(end); in.position < listEnd; ) {
                readValue(plan, item, listEnd, addItem(row + field.cell, item), depth);
            }
        }
    }

    private static Rejection unreadable(ProtoFieldPlan plan) {
        String field = "the Protobuf field " + plan.member.name();
        return plan.type == ProtoType.UNDEFINED
                ? new Rejection(
                        Reason.UNKNOWN_SCHEMA,
                        field + " is a " + plan.member.typeName() + ", which its schema does not define")
                : new Rejection(
                        Reason.MALFORMED,
                        field + " is not of the schema's type, so another message or schema wrote the record");
    }

    private void choose(ProtoFieldPlan plan, int message, int row) {
        for (ProtoPlan.Place rival : plan.rivals) {
            clear(rival.field(), rowOf(rival.unnamedIndex(), message, row));
        }
        if (plan.oneof != null) {
            cells.setText(row + plan.oneof.cell, plan.text, 0, plan.text.length);
        }
    }

    private void clear(Field field, int row) {
        boolean hadMembers = cells.type(row + field.cell) == Cells.OBJECT;
        cells.set(row + field.cell, Cells.ABSENT, 0);
        if (hadMembers) {
            for (Field member : field.members.values()) {
                clear(member, row);
            }
        }
    }

    private int addItem(int list, Field item) throws Rejection {
        if (list >= lastItems.length) {
            lastItems = Arrays.copyOf(lastItems, 2 * list);
        }
        boolean first = cells.next(list) == Cells.ROOT;
        lastItems[list] = cells.addItem(first ? list : lastItems[list], item);
        return lastItems[list];
    }

    private void readValue(ProtoFieldPlan plan, Field field, int end, int row, int depth)
            throws IOException, Rejection {
        if (plan.type.wireType != ProtoInput.DELIMITED) {
            setScalar(plan, row + field.cell, in.bits(plan.type.wireType, end));
            return;
        }
        int valueEnd = in.delimitedEnd(end);
        if (plan.type == ProtoType.MESSAGE) {
            readMessage(plan.message(field), valueEnd, row, depth + 1);
        } else if (plan.type != ProtoType.MAP) {
            cells.setText(row + field.cell, in.bytes, in.position, valueEnd - in.position);
        } else if (plan.keys.length > 0 || plan.otherEntries != null) {
            readEntry(plan, row + field.cell, valueEnd, row, depth);
        }
        in.position = valueEnd;
    }

    private void setScalar(ProtoFieldPlan plan, int cell, long bits) {
        switch (plan.type) {
            case BOOL -> cells.set(cell, Cells.BOOLEAN, bits == 0 ? 0 : 1);
            case FLOAT -> cells.setNumber(cell, Float.intBitsToFloat((int) bits));
            case DOUBLE -> cells.setNumber(cell, Double.longBitsToDouble(bits));
            default -> {
                byte[] symbol = plan.type == ProtoType.ENUM ? plan.symbol((int) bits) : null;
                if (symbol != null) {
                    cells.setText(cell, symbol, 0, symbol.length);
                } else if (bits < 0 && plan.type.isUnsigned64()) {
                    cells.setText(cell, Long.toUnsignedString(bits));
                } else {
                    cells.set(cell, Cells.WHOLE, plan.type.number(bits));
                }
            }
        }
    }

    /** The key may follow its value, so the entry is gone through twice. */
    private void readEntry(ProtoFieldPlan map, int cell, int end, int row, int depth) throws IOException, Rejection {
        int start = in.position;
        int keyStart = start;
        int keyEnd = start;
        long keyNumber = 0;
        while (in.position < end) {
            int tag = in.tag(end);
            if (tag != (1 << 3 | map.keyType.wireType)) {
                in.skip(tag, end);
            } else if (map.keyType == ProtoType.STRING) {
                keyEnd = in.delimitedEnd(end);
                keyStart = in.position;
                in.position = keyEnd;
            } else {
                keyNumber = map.keyType.number(in.bits(map.keyType.wireType, end));
            }
        }
        for (MappedKey key : map.keys) {
            if (map.keyType == ProtoType.STRING
                    ? Arrays.equals(key.text(), 0, key.text().length, in.bytes, keyStart, keyEnd)
                    : key.number() != null && key.number() == keyNumber) {
                clear(key.entry().field, row);
                in.position = start;
                readMessage(key.entry(), end, row, depth + 1);
                return;
            }
        }
        if (map.otherEntries != null) {
            int member = addItem(cell, map.otherEntries.field);
            if (map.keyType == ProtoType.STRING) {
                cells.setText(member + Cells.MEMBER_NAME, in.bytes, keyStart, keyEnd - keyStart);
            } else {
                cells.setText(member + Cells.MEMBER_NAME, map.keyType.keyText(keyNumber));
            }
            in.position = start;
            readMessage(map.otherEntries, end, member, depth + 1);
        }
    }
}
