package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.TallyException;
import dev.tally.mapping.RecordLimits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** The records of JSON that is not one a line: the items of arrays, or objects that follow each other in any layout. */
final class JsonValues implements FileRecords {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(RecordLimits.RECORD_BYTES)
                    .build())
            .build();

    private final JsonParser parser;
    private final boolean recordsAreLists;
    private final ByteArrayOutputStream json = new ByteArrayOutputStream();
    private long number;

    JsonValues(InputStream in, boolean recordsAreLists) throws IOException {
        parser = JSON.createParser(new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()));
        this.recordsAreLists = recordsAreLists;
    }

    /**
     * Whether a file that begins so needs this reader. JSON Lines is better split by line, since a damaged record then
     * costs only itself.
     */
    static boolean isNeededFor(String start, boolean recordsAreLists) throws IOException {
        try (JsonParser head = JSON.createParser(start)) {
            JsonToken first = head.nextToken();
            if (first == null || !first.isStructStart()) {
                return false;
            }
            if (first == JsonToken.START_ARRAY && !recordsAreLists) {
                return true;
            }
            int line = head.currentTokenLocation().getLineNr();
            while (isOnLine(head, line) && !head.getParsingContext().inRoot()) {
                head.nextToken();
            }
            // A line that is cut off is followed by the next record's brace, not by more of its own.
            return isOnLine(head, line)
                    ? head.nextToken() != null && isOnLine(head, line)
                    : head.currentToken() != JsonToken.START_OBJECT
                            || head.getParsingContext().getParent().inArray();
        } catch (JsonProcessingException e) {
            return false;
        }
    }

    private static boolean isOnLine(JsonParser parser, int line) {
        return parser.currentTokenLocation().getLineNr() == line;
    }

    @Override
    public @Nullable FileRecord next() throws IOException {
        try {
            JsonToken token = parser.nextToken();
            while (token == JsonToken.END_ARRAY || opensListOfRecords(token)) {
                token = parser.nextToken();
            }
            return token == null ? null : record();
        } catch (JsonProcessingException e) {
            boolean cutOff =
                    e instanceof JsonEOFException || e.getOriginalMessage().contains("end-of-input");
            throw new TallyException(
                    "the JSON " + (cutOff ? "is cut off" : "is damaged") + " in line "
                            + parser.currentLocation().getLineNr() + ", after record " + number
                            + (cutOff ? "" : ": " + e.getOriginalMessage().replaceFirst(": enable `.*| \\(for .*", "")),
                    e);
        }
    }

    private boolean opensListOfRecords(@Nullable JsonToken token) {
        return token == JsonToken.START_ARRAY
                && !recordsAreLists
                && parser.getParsingContext().getNestingDepth() == 1;
    }

    private FileRecord record() throws IOException {
        if (!parser.currentToken().isStructStart()) {
            return FileRecord.badRecord(++number, Reason.MALFORMED, "the record is not a JSON object");
        }
        int outerDepth = parser.getParsingContext().getNestingDepth() - 1;
        json.reset();
        try (JsonGenerator out = JSON.createGenerator(json)) {
            out.copyCurrentEvent(parser);
            while (parser.getParsingContext().getNestingDepth() > outerDepth) {
                JsonToken token = parser.nextToken();
                if (json.size() > RecordLimits.RECORD_BYTES) {
                    continue;
                }
                if (token.isNumeric()) {
                    // As spelled, since a double would round it.
                    out.writeNumber(parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
            }
        }
        return json.size() > RecordLimits.RECORD_BYTES
                ? FileRecord.badRecord(
                        ++number, Reason.OVER_LIMIT, "the record is over " + (RecordLimits.RECORD_BYTES >> 20) + " MiB")
                : FileRecord.record(++number, json.toByteArray(), null);
    }
}
