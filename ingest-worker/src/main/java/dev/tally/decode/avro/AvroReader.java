package dev.tally.decode.avro;

import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro bodies into cells. No declared length or count is trusted beyond the bytes that are there. Each step takes
 * the place of its value, and returns that of the next.
 */
public final class AvroReader {
    private final Cells cells;
    private final AvroInput in = new AvroInput();
    /** Items such as nulls take no bytes, so the record's length alone does not bound a list. */
    private long itemsLeft;

    public AvroReader(Cells cells) {
        this.cells = cells;
    }

    public void read(byte[] bytes, int start, int end, AvroPlan plan) throws Rejection {
        itemsLeft = (long) end - start + RecordLimits.LIST_ITEMS;
        in.reset(bytes, end);
        try {
            int after = plan.type == Schema.Type.RECORD && otherMembers(plan) == null
                    ? read(start, plan.parts, 0, plan.parts.length, Cells.ROOT, 1)
                    : read(start, new AvroPlan[] {plan}, 0, 1, Cells.ROOT, 0);
            if (after == end) {
                return;
            }
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException e) {
            throw malformed(plan, "is cut off or damaged");
        }
        throw malformed(plan, "has bytes left over");
    }

    private static Rejection malformed(AvroPlan plan, String fault) {
        return new Rejection(
                Reason.MALFORMED, "the Avro body " + fault + ", or was not written with " + plan.schema.getFullName());
    }

    /** Reads values in turn: a record's fields, or one item. */
    private int read(int start, AvroPlan[] plans, int from, int to, int row, int depth) throws IOException, Rejection {
        int at = start;
        for (int i = from; i < to; i++) {
            AvroPlan plan = plans[i];
            if (plan.step == AvroPlan.UNION) {
                plan = plan.parts[in.intAt(at)];
                at = in.skipNumber(at);
            }
            at = switch (plan.step) {
                case AvroPlan.NOTHING -> at;
                case AvroPlan.SKIP -> in.skip(at, plan.skipped);
                case AvroPlan.KEEP_TEXT -> keepText(at, row + plan.cell);
                case AvroPlan.KEEP_NUMBER -> keepNumber(at, plan, row + plan.cell);
                case AvroPlan.SKIP_MAP_OF_TEXT -> skipMapOfText(at);
                default -> readOther(at, plan, row, depth);
            };
        }
        return at;
    }

    private int keepText(int at, int cell) throws IOException {
        int length = in.intAt(at);
        int after = in.skip(in.skipNumber(at), length);
        cells.setText(cell, in.bytes(), after - length, length);
        return after;
    }

    private int keepNumber(int at, AvroPlan plan, int cell) throws IOException {
        int after = in.skipNumber(at);
        long number = in.longAt(at);
        cells.set(cell, plan.numberType, plan.logical == null ? number : plan.logical.millis(number));
        return after;
    }

    private int skipMapOfText(int start) throws IOException {
        int at = start;
        for (long items = blockItemCount(at); items > 0; items = blockItemCount(at)) {
            for (at = skipBlockHeader(at); items > 0; items--) {
                at = in.skipText(in.skipText(at));
            }
        }
        return in.skipNumber(at);
    }

    private int readOther(int at, AvroPlan plan, int row, int depth) throws IOException, Rejection {
        int cell = row + plan.cell;
        switch (plan.type) {
            case BYTES -> {
                return readBytes(in.skipNumber(at), in.intAt(at), plan, cell);
            }
            case FIXED -> {
                return readBytes(at, plan.schema.getFixedSize(), plan, cell);
            }
            case BOOLEAN -> {
                cells.set(cell, Cells.BOOLEAN, in.littleEndianAt(at, 1) == 1 ? 1 : 0);
                return in.skip(at, 1);
            }
            case FLOAT -> {
                cells.setNumber(cell, Float.intBitsToFloat((int) in.littleEndianAt(at, Float.BYTES)));
                return in.skip(at, Float.BYTES);
            }
            case DOUBLE -> {
                cells.setNumber(cell, Double.longBitsToDouble(in.littleEndianAt(at, Double.BYTES)));
                return in.skip(at, Double.BYTES);
            }
            case ENUM -> {
                byte[] symbol = plan.names[in.intAt(at)];
                if (plan.field != null) {
                    cells.setText(cell, symbol, 0, symbol.length);
                }
                return in.skipNumber(at);
            }
            default -> {
                return readNested(at, plan, row, depth + 1);
            }
        }
    }

    private int readNested(int at, AvroPlan plan, int row, int depth) throws IOException, Rejection {
        if (depth > RecordLimits.NESTING) {
            throw RejectionMessages.tooDeep();
        }
        if (plan.type == Schema.Type.ARRAY) {
            return readList(at, plan, row, depth);
        }
        if (plan.field != null) {
            cells.set(row + plan.field.cell, Cells.OBJECT, 0);
        }
        if (plan.type == Schema.Type.MAP) {
            return readMap(at, plan, row, depth);
        }
        Field others = otherMembers(plan);
        return others == null
                ? read(at, plan.parts, 0, plan.parts.length, row, depth)
                : readWholeRecord(at, plan, others, row, depth);
    }

    private static @Nullable Field otherMembers(AvroPlan plan) {
        return plan.field == null ? null : plan.field.otherMembers;
    }

    private int readWholeRecord(int start, AvroPlan plan, Field others, int row, int depth)
            throws IOException, Rejection {
        int at = start;
        int link = row + plan.cell;
        for (int i = 0; i < plan.parts.length; i++) {
            boolean unnamed = plan.parts[i].field == others;
            if (unnamed) {
                link = cells.addMember(link, others, plan.names[i], 0, plan.names[i].length);
            }
            at = read(at, plan.parts, i, i + 1, unnamed ? link : row, depth);
        }
        return at;
    }

    private int readList(int start, AvroPlan plan, int row, int depth) throws IOException, Rejection {
        AvroPlan item = plan.parts[0];
        int link = row;
        if (plan.field != null) {
            link = row + plan.field.cell;
            cells.startList(link);
        }
        int at = start;
        for (long items = blockItemCount(at); items > 0; items = blockItemCount(at)) {
            for (at = skipBlockHeader(at); items > 0; items--) {
                if (item.field != null) {
                    link = cells.addItem(link, item.field);
                }
                at = read(at, plan.parts, 0, 1, link, depth);
            }
        }
        return in.skipNumber(at);
    }

    private int readMap(int start, AvroPlan plan, int row, int depth) throws IOException, Rejection {
        Field others = otherMembers(plan);
        int link = row + plan.cell;
        int at = start;
        for (long items = blockItemCount(at); items > 0; items = blockItemCount(at)) {
            for (at = skipBlockHeader(at); items > 0; items--) {
                int key = in.skipNumber(at);
                int value = in.skip(key, in.intAt(at));
                int part = plan.names.length;
                while (part > 0 && !isAt(plan.names[part - 1], key, value)) {
                    part--;
                }
                if (part == 0 && others != null) {
                    link = cells.addMember(link, others, in.bytes(), key, value - key);
                    at = read(value, plan.parts, 0, 1, link, depth);
                } else {
                    at = read(value, plan.parts, part, part + 1, row, depth);
                }
            }
        }
        return in.skipNumber(at);
    }

    private boolean isAt(byte[] name, int from, int to) {
        return Arrays.equals(name, 0, name.length, in.bytes(), from, to);
    }

    private long blockItemCount(int at) throws IOException {
        long items = Math.abs(in.longAt(at));
        if (items < 0 || items > itemsLeft) {
            throw new IOException();
        }
        itemsLeft -= items;
        return items;
    }

    /** After a negative count comes the block's size in bytes. */
    private int skipBlockHeader(int at) throws IOException {
        return in.longAt(at) < 0 ? in.skipNumber(in.skipNumber(at)) : in.skipNumber(at);
    }

    private int readBytes(int start, int length, AvroPlan plan, int cell) throws IOException {
        int after = in.skip(start, length);
        if (plan.field == null) {
            return after;
        }
        if (plan.logical == null) {
            cells.setText(cell, in.bytes(), start, length);
        } else {
            cells.setText(cell, plan.logical.text(plan.schema, in.bytes(), start, length));
        }
        return after;
    }
}
