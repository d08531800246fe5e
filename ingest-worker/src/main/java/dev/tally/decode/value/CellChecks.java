package dev.tally.decode.value;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Takes a cell as an entity, an event's name, an id or a count, or says why it is none. */
public final class CellChecks {
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,30}(\\.\\d{1,30})?([eE]\\+?\\d{1,2})?");
    private static final int SAFE_DIGITS = 18;

    private final Cells cells;
    private final MappingVersion version;
    private final CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
    private final CharBuffer decoded = CharBuffer.allocate(RecordLimits.ID_BYTES);

    public CellChecks(Cells cells, MappingVersion version) {
        this.version = version;
        this.cells = cells;
    }

    public long id(int cell, CellLookup from) throws Rejection {
        return text(cell, "id", from, RecordLimits.ID_BYTES);
    }

    public long entity(int cell, CellLookup from) throws Rejection {
        long range = text(cell, "entity", from, RecordLimits.ID_BYTES);
        if (!isPrintableAscii(range) && !decode(range)) {
            throw bad(cell, "entity", from, "is not UTF-8");
        }
        return range;
    }

    public long event(int cell, CellLookup from) throws Rejection {
        long range = cells.trim(text(cell, "event", from, RecordLimits.NAME_BYTES));
        if (Cells.length(range) == 0) {
            throw bad(cell, "event", from, "is blank");
        }
        if (!isPrintableAscii(range)) {
            if (!decode(range)) {
                throw bad(cell, "event", from, "is not UTF-8");
            }
            if (decodedControlCharacter()) {
                throw bad(cell, "event", from, "holds a control character");
            }
        }
        return range;
    }

    /** The text of a breakdown's value, without spaces around it. Negative if the cell holds nothing that can be one. */
    public long breakdownValue(int cell) {
        long range = cells.textRange(cell);
        range = range < 0 ? 0 : cells.trim(range);
        if (Cells.length(range) == 0 || Cells.length(range) > RecordLimits.BREAKDOWN_VALUE_BYTES) {
            return -1;
        }
        return isPrintableAscii(range) || (decode(range) && !decodedControlCharacter()) ? range : -1;
    }

    private boolean decodedControlCharacter() {
        while (decoded.hasRemaining()) {
            if (Character.isISOControl(decoded.get())) {
                return true;
            }
        }
        return false;
    }

    public long count(int cell, CellLookup from) throws Rejection {
        return cells.type(cell) == Cells.WHOLE ? cells.value(cell) : countFromText(cell, from);
    }

    public long scaledCount(int cell, int scale, CellLookup from) throws Rejection {
        long count = Decimals.scaled(cells, cell, scale);
        if (count == Decimals.INVALID) {
            throw bad(cell, "count", from, "is not clearly a number such as 1200.50, of at most 64 bits once scaled");
        }
        return count;
    }

    private long countFromText(int cell, CellLookup from) throws Rejection {
        if (cells.type(cell) == Cells.TEXT) {
            int start = Cells.start(cells.value(cell));
            int length = Cells.length(cells.value(cell));
            long plain = length <= SAFE_DIGITS ? digits(cells.text(), start, start + length) : -1;
            if (plain >= 0) {
                return plain;
            }
            String text = cells.string(cell).strip();
            text = version.readsCommonSpellings() ? WrittenNumbers.plain(text) : text;
            // 1.000 is a thousand in much of the world.
            if (NUMBER.matcher(text).matches() && !text.matches("[-+]?[1-9]\\d{0,2}\\.000")) {
                BigDecimal number = new BigDecimal(text);
                // A spreadsheet's 1.2E+07 has lost its last digits.
                boolean exact =
                        number.scale() >= 0 && number.stripTrailingZeros().scale() <= 0;
                if (exact && number.toBigInteger().bitLength() < Long.SIZE) {
                    return number.longValue();
                }
            }
        }
        throw bad(
                cell,
                "count",
                from,
                "is not clearly a whole number of at most 64 bits, such as 1200 or 1,200; decimals need the mapping's scale");
    }

    /** The number that up to 18 digits spell, or -1 if anything else is among them. */
    static long digits(byte[] text, int start, int end) {
        long number = 0;
        for (int i = start; i < end; i++) {
            int digit = text[i] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            number = 10 * number + digit;
        }
        return number;
    }

    private long text(int cell, String role, CellLookup from, int maxBytes) throws Rejection {
        long range = cells.textRange(cell);
        if (range < 0 || Cells.length(range) > maxBytes) {
            throw range < 0
                    ? bad(cell, role, from, "is neither text nor a whole number")
                    : tooLong(role, from, maxBytes);
        }
        return range;
    }

    private static Rejection tooLong(String role, CellLookup from, int maxBytes) {
        return new Rejection(Reason.OVER_LIMIT, "the " + role + " at " + from.name + " is over " + maxBytes + " bytes");
    }

    private boolean isPrintableAscii(long range) {
        byte[] text = cells.text();
        for (int i = Cells.start(range), end = i + Cells.length(range); i < end; i++) {
            if (text[i] < ' ' || text[i] > '~') {
                return false;
            }
        }
        return true;
    }

    private boolean decode(long range) {
        ByteBuffer bytes = ByteBuffer.wrap(cells.text(), Cells.start(range), Cells.length(range));
        boolean valid = !utf8.reset().decode(bytes, decoded.clear(), true).isError();
        decoded.flip();
        return valid;
    }

    public Rejection bad(int cell, String role, CellLookup from, String fault) {
        return new Rejection(
                Reason.BAD_VALUE, "the " + role + " at " + from.name + ", " + cells.show(cell) + ", " + fault);
    }
}
