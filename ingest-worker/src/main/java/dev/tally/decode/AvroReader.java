package dev.tally.decode;

import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.Limits;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Reads Avro bodies into cells. No declared length or count is trusted beyond the bytes that are there. */
final class AvroReader {
    private static final byte[] KEY_AND_TEXT = {AvroShape.TEXT, AvroShape.TEXT};

    private final Cells cells;
    private final AvroInput in = new AvroInput();
    /** Items such as nulls take no bytes, so the record's length alone does not bound a list. */
    private long itemsLeft;

    AvroReader(Cells cells) {
        this.cells = cells;
    }

    void read(byte[] bytes, int start, int end, AvroPlan plan) throws Rejection {
        itemsLeft = (long) end - start + Limits.LIST_ITEMS;
        in.reset(bytes, start, end);
        try {
            if (plan.type == Schema.Type.RECORD) {
                read(plan.parts, 0, plan.parts.length, Cells.ROOT, 1);
            } else {
                read(new AvroPlan[] {plan}, 0, 1, Cells.ROOT, 0);
            }
            if (in.position() == end) {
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
    private void read(AvroPlan[] plans, int from, int to, int row, int depth) throws IOException, Rejection {
        for (int i = from; i < to; i++) {
            AvroPlan plan = plans[i];
            if (plan.step == AvroPlan.UNION) {
                plan = plan.parts[in.readInt()];
            }
            switch (plan.step) {
                case AvroPlan.NOTHING -> {}
                case AvroPlan.SKIP -> in.skip(plan.skipped);
                case AvroPlan.KEEP_TEXT -> {
                    int length = in.readInt();
                    in.skip(length);
                    cells.setText(row + plan.cell, in.bytes(), in.position() - length, length);
                }
                case AvroPlan.KEEP_NUMBER -> {
                    long number = in.readLong();
                    cells.set(
                            row + plan.cell,
                            plan.numberType,
                            plan.logical == null ? number : plan.logical.millis(number));
                }
                case AvroPlan.SKIP_MAP_OF_TEXT -> {
                    for (long left = nextBlock(); left > 0; left = left > 1 ? left - 1 : nextBlock()) {
                        in.skip(KEY_AND_TEXT);
                    }
                }
                default -> readOther(plan, row, depth);
            }
        }
    }

    private void readOther(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        Field field = plan.field;
        switch (plan.type) {
            case BYTES -> readBytes(plan, row, in.readInt());
            case FIXED -> readBytes(plan, row, plan.schema.getFixedSize());
            case BOOLEAN -> cells.set(row + plan.cell, Cells.BOOLEAN, in.readBoolean() ? 1 : 0);
            case FLOAT -> cells.setNumber(row + plan.cell, in.readFloat());
            case DOUBLE -> cells.setNumber(row + plan.cell, in.readDouble());
            case ENUM -> {
                byte[] symbol = plan.names[in.readInt()];
                if (field != null) {
                    cells.setText(row + field.cell, symbol, 0, symbol.length);
                }
            }
            default -> readNested(plan, row, depth + 1);
        }
    }

    private void readNested(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        if (depth > Limits.NESTING) {
            throw Details.tooDeep();
        }
        if (plan.type == Schema.Type.ARRAY) {
            readList(plan, row, depth);
            return;
        }
        if (plan.field != null) {
            cells.set(row + plan.field.cell, Cells.OBJECT, 0);
        }
        if (plan.type == Schema.Type.RECORD) {
            read(plan.parts, 0, plan.parts.length, row, depth);
        } else {
            readMap(plan, row, depth);
        }
    }

    private void readList(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        AvroPlan item = plan.parts[0];
        int link = row;
        if (plan.field != null) {
            link = row + plan.field.cell;
            cells.startList(link);
        }
        for (long left = nextBlock(); left > 0; left = left > 1 ? left - 1 : nextBlock()) {
            if (item.field != null) {
                link = cells.addItem(link, item.field);
            }
            read(plan.parts, 0, 1, link, depth);
        }
    }

    private void readMap(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        for (long left = nextBlock(); left > 0; left = left > 1 ? left - 1 : nextBlock()) {
            int length = in.readInt();
            in.skip(length);
            int start = in.position() - length;
            int part = plan.names.length;
            while (part > 0 && !isAt(plan.names[part - 1], start, length)) {
                part--;
            }
            read(plan.parts, part, part + 1, row, depth);
        }
    }

    private boolean isAt(byte[] name, int start, int length) {
        return Arrays.equals(name, 0, name.length, in.bytes(), start, start + length);
    }

    private long nextBlock() throws IOException {
        long items = in.readLong();
        if (items < 0) {
            items = -items;
            // The block's size in bytes.
            in.readLong();
        }
        if (items < 0 || items > itemsLeft) {
            throw new IOException();
        }
        itemsLeft -= items;
        return items;
    }

    private void readBytes(AvroPlan plan, int row, int length) throws IOException {
        in.skip(length);
        int start = in.position() - length;
        if (plan.field == null) {
            return;
        }
        if (plan.logical == null) {
            cells.setText(row + plan.field.cell, in.bytes(), start, length);
        } else {
            cells.setText(row + plan.field.cell, plan.logical.text(plan.schema, in.bytes(), start, length));
        }
    }
}
