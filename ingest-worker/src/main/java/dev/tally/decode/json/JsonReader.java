package dev.tally.decode.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.MemberNamePredictor;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON records into cells. Setting up a Jackson parser costs as much as a small record, so one parser reads
 * record after record as if they were one stream, and is replaced only after a bad one.
 */
public final class JsonReader {
    /** A parser remembers every field name, and records can hold endless new ones. */
    private static final int BYTES_PER_PARSER = 2 << 20;

    /** Enough of a text to see that it is past every limit. */
    private static final int KEPT_CHARS = 2 * RecordLimits.ID_BYTES;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            // Whether it overflows depends on the records before.
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(RecordLimits.NESTING)
                    .build())
            .build();

    private final Cells cells;
    private final boolean unwrapsUnions;
    private final boolean readsLines;
    private final RecordInputStream input = new RecordInputStream();
    private final CharsetEncoder utf8 = StandardCharsets.UTF_8.newEncoder();
    private final byte[] encoded = new byte[3 * KEPT_CHARS];
    private @Nullable JsonParser reusableParser;
    private int bytesParsed;
    private int recordStart;
    private int lineStart;

    public JsonReader(Cells cells, boolean unwrapsUnions, boolean readsLines) {
        this.readsLines = readsLines;
        this.unwrapsUnions = unwrapsUnions;
        this.cells = cells;
    }

    /** Returns whether a further line follows the first value. */
    public boolean read(byte[] bytes, int start, int end, Field root) throws Rejection {
        input.load(bytes, start, end);
        recordStart = start;
        return readNextLine(root);
    }

    /** The line on which the value that was last read begins. */
    public int lineNumber() {
        return 1 + input.lineEnds(recordStart, lineStart);
    }

    public boolean readNextLine(Field root) throws Rejection {
        JsonParser json = bytesParsed < BYTES_PER_PARSER ? reusableParser : null;
        boolean whole = false;
        lineStart = input.position();
        try {
            if (json == null) {
                json = FACTORY.createParser(input);
                reusableParser = json;
                bytesParsed = 0;
            }
            JsonToken first = json.nextToken();
            if (first == null || !first.isStructStart()) {
                throw new Rejection(Reason.MALFORMED, "the record is not a JSON object");
            }
            read(json, first, root, Cells.ROOT);
            boolean lineEnded = input.skipToNextValue(json);
            if (!input.isAtEnd() && !(lineEnded && readsLines)) {
                throw new Rejection(Reason.MALFORMED, "more text follows the JSON object");
            }
            whole = true;
            return !input.isAtEnd();
        } catch (IOException e) {
            throw rejection(e);
        } finally {
            bytesParsed = whole ? bytesParsed + input.position() - lineStart : BYTES_PER_PARSER;
        }
    }

    private void read(JsonParser json, JsonToken token, Field field, int row) throws IOException, Rejection {
        int cell = row + field.cell;
        switch (token) {
            case VALUE_STRING -> readText(json, field, cell);
            case VALUE_NUMBER_INT -> {
                if (json.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                    readText(json, field, cell);
                } else {
                    cells.set(cell, Cells.WHOLE, json.getLongValue());
                }
            }
            case VALUE_NUMBER_FLOAT -> cells.setNumber(cell, json.getDoubleValue());
            case VALUE_TRUE -> cells.set(cell, Cells.BOOLEAN, 1);
            case VALUE_FALSE -> cells.set(cell, Cells.BOOLEAN, 0);
            case START_OBJECT -> readObject(json, field, row);
            case START_ARRAY -> readList(json, field.item, cell);
            default -> cells.set(cell, Cells.ABSENT, 0);
        }
    }

    private void readObject(JsonParser json, Field field, int row) throws IOException, Rejection {
        cells.set(row + field.cell, Cells.OBJECT, 0);
        MemberNamePredictor order = field.names;
        MemberNamePredictor.Name name = order.first(json);
        Field others = field.otherMembers;
        int link = row + field.cell;
        if (name != null && name.isUnionBranch && unwrapsUnions) {
            String branch = json.currentName();
            read(json, json.nextToken(), field, row);
            name = order.after(name, json);
            if (name != null) {
                // A union has one member, so this is an ordinary object.
                clearMembers(field, row);
                if (others != null) {
                    link = keepAsMember(link, others, branch);
                } else {
                    cells.set(link, Cells.OBJECT, 0);
                }
            }
        }
        for (; name != null; name = order.after(name, json)) {
            Field member = name.field;
            JsonToken token = json.nextToken();
            if (member != null) {
                read(json, token, member, row);
            } else if (others != null) {
                link = addMember(link, others, json.currentName());
                read(json, token, others, link);
            } else if (token.isStructStart()) {
                json.skipChildren();
            }
        }
    }

    private int addMember(int link, Field member, String name) throws Rejection {
        byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
        return cells.addMember(link, member, bytes, 0, bytes.length);
    }

    /** Makes the cell an object whose first member is the value that it holds now. Returns that member's row. */
    private int keepAsMember(int cell, Field member, String name) throws Rejection {
        byte type = cells.type(cell);
        long value = cells.value(cell);
        cells.set(cell, Cells.OBJECT, 0);
        int row = addMember(cell, member, name);
        cells.set(row + member.cell, type, value);
        return row;
    }

    private void clearMembers(Field field, int row) {
        for (Field member : field.members.values()) {
            cells.set(row + member.cell, Cells.ABSENT, 0);
            clearMembers(member, row);
        }
    }

    private void readList(JsonParser json, @Nullable Field item, int cell) throws IOException, Rejection {
        cells.startList(cell);
        if (item == null) {
            json.skipChildren();
            return;
        }
        int row = cell;
        for (JsonToken token = json.nextToken(); token != JsonToken.END_ARRAY; token = json.nextToken()) {
            row = cells.addItem(row, item);
            read(json, token, item, row);
        }
    }

    private void readText(JsonParser json, Field field, int cell) throws IOException, Rejection {
        if (json.getTextLength() > KEPT_CHARS && field.otherMembers != null) {
            keepWholeText(json.getText(), cell);
            return;
        }
        char[] chars = json.getTextCharacters();
        int start = json.getTextOffset();
        int length = Math.min(json.getTextLength(), KEPT_CHARS);
        if (length == KEPT_CHARS && Character.isHighSurrogate(chars[start + length - 1])) {
            length--;
        }
        byte[] bytes = encoded;
        int allBits = 0;
        for (int i = 0; i < length; i++) {
            allBits |= chars[start + i];
            bytes[i] = (byte) chars[start + i];
        }
        if (allBits >= 0x80) {
            ByteBuffer target = ByteBuffer.wrap(bytes);
            if (utf8.reset()
                    .encode(CharBuffer.wrap(chars, start, length), target, true)
                    .isError()) {
                if (field.otherMembers != null) {
                    keepWholeText(json.getText(), cell);
                    return;
                }
                if (!field.tolerant) {
                    throw new Rejection(Reason.BAD_VALUE, "a mapped text holds half of a surrogate pair");
                }
                target.clear();
            }
            length = target.position();
        }
        cells.setText(cell, bytes, 0, length);
    }

    /** Half of a surrogate pair is kept as invalid UTF-8, so that only what uses this text fails. */
    private void keepWholeText(String text, int cell) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (!utf8.reset().canEncode(text)) {
            bytes[0] = (byte) 0xFF;
        }
        cells.setText(cell, bytes, 0, bytes.length);
    }

    private static Rejection rejection(IOException e) {
        String message = String.valueOf(e instanceof JsonProcessingException json ? json.getOriginalMessage() : e);
        if (e instanceof StreamConstraintsException) {
            return message.contains("nesting")
                    ? RejectionMessages.tooDeep()
                    : new Rejection(Reason.OVER_LIMIT, "a JSON number or field name is too long");
        }
        if (e instanceof JsonEOFException || message.contains("end-of-input")) {
            return new Rejection(Reason.MALFORMED, "the JSON is cut off");
        }
        return new Rejection(Reason.MALFORMED, "not JSON: " + RejectionMessages.ofJackson(message));
    }
}
