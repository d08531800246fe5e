package dev.tally.decode;

import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.Limits;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Reads Avro bodies into cells. No declared length or count is trusted beyond the bytes that are there. */
final class AvroReader {
    private final Cells cells;
    private byte[] bytes = {};
    private BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
    private int end;
    /** Items such as nulls take no bytes, so the record's length alone does not bound a list. */
    private long itemsLeft;

    AvroReader(Cells cells) {
        this.cells = cells;
    }

    void read(byte[] bytes, int start, int end, AvroPlan plan) throws Rejection {
        this.bytes = bytes;
        this.end = end;
        itemsLeft = (long) end - start + Limits.LIST_ITEMS;
        in = DecoderFactory.get().binaryDecoder(bytes, start, end - start, in);
        try {
            if (plan.type == Schema.Type.RECORD) {
                readRecord(plan, Cells.ROOT, 1);
            } else {
                read(plan, Cells.ROOT, 0);
            }
            if (remaining() == 0) {
                return;
            }
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException e) {
            // What the decoder throws depends on the bytes that happen to follow the record.
            throw malformed(plan, "is cut off or damaged");
        }
        throw malformed(plan, "has bytes left over");
    }

    private static Rejection malformed(AvroPlan plan, String fault) {
        return new Rejection(
                Reason.MALFORMED, "the Avro body " + fault + ", or was not written with " + plan.schema.getFullName());
    }

    private void readRecord(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        for (AvroPlan part : plan.parts) {
            read(part, row, depth);
        }
    }

    /** Kept to the commonest types, so that it is small enough to be inlined. */
    private void read(AvroPlan declared, int row, int depth) throws IOException, Rejection {
        AvroPlan plan = declared.type == Schema.Type.UNION ? declared.parts[in.readInt()] : declared;
        Schema.Type type = plan.type;
        if (type == Schema.Type.STRING) {
            readBytes(plan, row, in.readLong());
        } else if (type == Schema.Type.LONG) {
            keep(plan, row, in.readLong());
        } else if (type != Schema.Type.NULL) {
            readOther(plan, row, depth);
        }
    }

    private void readOther(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        Field field = plan.field;
        switch (plan.type) {
            case INT -> keep(plan, row, in.readInt());
            case BYTES -> readBytes(plan, row, in.readLong());
            case FIXED -> readBytes(plan, row, plan.schema.getFixedSize());
            case BOOLEAN -> {
                boolean truth = in.readBoolean();
                if (field != null) {
                    cells.set(row + field.cell, Cells.BOOLEAN, truth ? 1 : 0);
                }
            }
            case FLOAT, DOUBLE -> {
                double number = plan.type == Schema.Type.FLOAT ? in.readFloat() : in.readDouble();
                if (field != null) {
                    cells.setNumber(row + field.cell, number);
                }
            }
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
            readRecord(plan, row, depth);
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
            read(item, link, depth);
        }
    }

    private void readMap(AvroPlan plan, int row, int depth) throws IOException, Rejection {
        for (long left = nextBlock(); left > 0; left = left > 1 ? left - 1 : nextBlock()) {
            long length = in.readLong();
            int start = skip(length);
            int part = plan.names.length;
            while (part > 0 && !isAt(plan.names[part - 1], start, (int) length)) {
                part--;
            }
            read(plan.parts[part], row, depth);
        }
    }

    private boolean isAt(byte[] name, int start, int length) {
        return Arrays.equals(name, 0, name.length, bytes, start, start + length);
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

    private void keep(AvroPlan plan, int row, long number) {
        if (plan.field == null) {
            return;
        }
        if (plan.logical == null) {
            cells.set(row + plan.field.cell, Cells.WHOLE, number);
        } else {
            cells.set(row + plan.field.cell, plan.logical.cellType, plan.logical.millis(number));
        }
    }

    private void readBytes(AvroPlan plan, int row, long length) throws IOException {
        int start = skip(length);
        if (plan.field == null) {
            return;
        }
        if (plan.logical == null) {
            cells.setText(row + plan.field.cell, bytes, start, (int) length);
        } else {
            cells.setText(row + plan.field.cell, plan.logical.text(plan.schema, bytes, start, (int) length));
        }
    }

    /** Returns where the skipped bytes begin. */
    private int skip(long length) throws IOException {
        int remaining = remaining();
        if (length < 0 || length > remaining) {
            throw new IOException();
        }
        in.skipFixed((int) length);
        return end - remaining;
    }

    private int remaining() throws IOException {
        return in.inputStream().available();
    }
}
