package dev.tally.decode.field;

import dev.tally.event.Increments;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/**
 * The mapped values of the current record, whatever its format, in reused arrays. Text goes straight into the
 * increments' own buffer, so that an entity is copied once.
 */
public final class Cells {
    /** Also null and empty text. */
    public static final byte ABSENT = 0;

    public static final byte TEXT = 1;
    public static final byte WHOLE = 2;
    /** The bits of a double. */
    public static final byte FRACTION = 3;

    public static final byte BOOLEAN = 4;
    /** Epoch milliseconds. */
    public static final byte INSTANT = 5;
    /** Epoch milliseconds on a clock of no stated zone. */
    public static final byte LOCAL_TIME = 6;
    /** The first item's row. */
    public static final byte LIST = 7;

    /** The first row of the members that no path names, if the field is kept whole. */
    public static final byte OBJECT = 8;

    /** Where the row of such a member holds its name. */
    public static final int MEMBER_NAME = 2;

    /** A row's first cell holds its flags and the index of the next item's row. */
    public static final int ROW_HEADER = 1;
    /** The record's own row. No list contains it, so it also serves as the end of a list. */
    public static final int ROOT = 0;

    /** Reads as {@link #ABSENT}: only expressions tell the two apart. */
    private static final byte EMPTY_TEXT = Byte.MIN_VALUE;

    private static final double EXACT_DOUBLES = 0x1p53;
    private static final int SHOWN_CHARS = 60;

    private final byte[] digits = new byte[20];
    private byte[] types = new byte[256];
    private long[] values = new long[256];
    private Increments out = new Increments();
    private int size;
    private int items;

    public void reset(Field root, Increments out) {
        if (this.out != out) {
            this.out = out;
        }
        size = 0;
        items = 0;
        addRow(root.width);
    }

    /** Whether a preview wants to know how the record was judged. */
    public boolean isExplaining() {
        return out.explanation() != null;
    }

    public void explain(String step) {
        List<String> steps = out.explanation();
        if (steps != null && !steps.contains(step)) {
            steps.add(step);
        }
    }

    public void startList(int cell) {
        set(cell, LIST, ROOT);
    }

    /** Returns the row of a new item, linked after {@code link}: the list's cell or the previous item's row. */
    public int addItem(int link, Field item) throws Rejection {
        if (++items > RecordLimits.LIST_ITEMS) {
            throw new Rejection(
                    Reason.OVER_LIMIT, "the record's lists hold over " + RecordLimits.LIST_ITEMS + " items");
        }
        int row = addRow(item.width);
        values[link] = row;
        return row;
    }

    /** As {@link #addItem}, for one of an object's {@link Field#otherMembers}. The first link is the object's cell. */
    public int addMember(int link, Field member, byte[] name, int start, int length) throws Rejection {
        int row = addItem(link, member);
        setText(row + MEMBER_NAME, name, start, length);
        return row;
    }

    private int addRow(int width) {
        int row = size;
        size += width;
        if (size > types.length) {
            types = Arrays.copyOf(types, 2 * size);
            values = Arrays.copyOf(values, 2 * size);
        }
        Arrays.fill(types, row, size, ABSENT);
        values[row] = ROOT;
        return row;
    }

    /** The row after a list's cell or an item's row; {@link #ROOT} at the end. */
    public int next(int link) {
        return (int) values[link];
    }

    public void mark(int row, int bits) {
        types[row] |= (byte) bits;
    }

    public int marks(int row) {
        return types[row];
    }

    public void set(int cell, byte type, long value) {
        types[cell] = type;
        values[cell] = value;
    }

    public void setText(int cell, byte[] source, int start, int length) {
        set(cell, length == 0 ? EMPTY_TEXT : TEXT, range(out.appendText(source, start, length), length));
    }

    public void setText(int cell, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        setText(cell, bytes, 0, bytes.length);
    }

    public void setNumber(int cell, double number) {
        if (number == Math.rint(number) && Math.abs(number) < EXACT_DOUBLES) {
            set(cell, WHOLE, (long) number);
        } else {
            set(cell, FRACTION, Double.doubleToLongBits(number));
        }
    }

    public void copy(int from, int to) {
        set(to, types[from], values[from]);
    }

    public byte type(int cell) {
        return (byte) (types[cell] & ~EMPTY_TEXT);
    }

    public boolean isEmptyText(int cell) {
        return types[cell] == EMPTY_TEXT;
    }

    public long value(int cell) {
        return values[cell];
    }

    public double fraction(int cell) {
        return Double.longBitsToDouble(values[cell]);
    }

    public byte[] text() {
        return out.text();
    }

    /** Where in {@link #text()} a text is, or a whole number's digits; -1 for any other type. */
    public long textRange(int cell) {
        return types[cell] == TEXT ? values[cell] : types[cell] == WHOLE ? appendDigits(values[cell]) : -1;
    }

    private long appendDigits(long number) {
        int at = digits.length;
        // Negative numbers have the greater range.
        long rest = number < 0 ? number : -number;
        do {
            digits[--at] = (byte) ('0' - rest % 10);
            rest /= 10;
        } while (rest != 0);
        if (number < 0) {
            digits[--at] = '-';
        }
        return range(out.appendText(digits, at, digits.length - at), digits.length - at);
    }

    public long trim(long range) {
        byte[] text = text();
        int start = start(range);
        int end = start + length(range);
        while (start < end && text[start] == ' ') {
            start++;
        }
        while (start < end && text[end - 1] == ' ') {
            end--;
        }
        return range(start, end - start);
    }

    /** Whether the text is this lower-case word, in any case. */
    public boolean equalsIgnoreCase(long range, String word) {
        boolean same = length(range) == word.length();
        for (int i = 0; same && i < word.length(); i++) {
            same = Character.toLowerCase(text()[start(range) + i] & 0xFF) == word.charAt(i);
        }
        return same;
    }

    public static long range(int start, int length) {
        return (long) start << 32 | length;
    }

    public static int start(long range) {
        return (int) (range >>> 32);
    }

    public static int length(long range) {
        return (int) range;
    }

    public String string(int cell) {
        return new String(text(), start(values[cell]), length(values[cell]), StandardCharsets.UTF_8);
    }

    /** The value as a message shows it. */
    public String show(int cell) {
        return switch (types[cell]) {
            case TEXT -> '"' + RejectionMessages.shorten(string(cell), SHOWN_CHARS) + '"';
            case WHOLE -> Long.toString(values[cell]);
            case FRACTION -> Double.toString(fraction(cell));
            case BOOLEAN -> Boolean.toString(values[cell] != 0);
            case INSTANT -> Instant.ofEpochMilli(values[cell]).toString();
            case LOCAL_TIME -> "a local time";
            case LIST -> "a list";
            case OBJECT -> "an object";
            default -> "empty";
        };
    }
}
