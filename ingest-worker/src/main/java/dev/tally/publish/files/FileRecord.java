package dev.tally.publish.files;

import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line, row or record of a file, as the JSON that would be published for it. */
public final class FileRecord {
    private static final byte[] EMPTY = {};

    private final String unit;
    private final long number;
    private final byte[] json;
    private final @Nullable List<String> cells;
    private final @Nullable Rejection rejection;
    private List<FileRecord> linesAsRows = List.of();
    private @Nullable ExportedCount restores;

    private FileRecord(
            String unit, long number, byte[] json, @Nullable List<String> cells, @Nullable Rejection rejection) {
        this.unit = unit;
        this.number = number;
        this.json = json;
        this.cells = cells;
        this.rejection = rejection;
    }

    static FileRecord line(long number, byte[] json) {
        return new FileRecord("line", number, json, null, null);
    }

    static FileRecord row(long line, byte[] json, List<String> cells, @Nullable Rejection rejection) {
        return new FileRecord("line", line, json, cells, rejection);
    }

    static FileRecord badLine(long number, Reason reason, String detail) {
        return new FileRecord("line", number, EMPTY, null, new Rejection(reason, detail));
    }

    static FileRecord record(long number, byte[] json, @Nullable Rejection rejection) {
        return new FileRecord("record", number, json, null, rejection);
    }

    static FileRecord badRecord(long number, Reason reason, String detail) {
        return record(number, EMPTY, new Rejection(reason, detail));
    }

    /** This row of an export, to be sent as an event that must give back its count. */
    FileRecord restoring(ExportedCount count, byte[] event) {
        FileRecord record = new FileRecord(unit, number, event, cells, rejection);
        record.linesAsRows = linesAsRows;
        record.restores = count;
        return record;
    }

    FileRecord rejected(Rejection why) {
        return new FileRecord(unit, number, json, cells, why);
    }

    /** Null unless it is a row of a CSV. */
    @Nullable
    List<String> cells() {
        return cells;
    }

    public String location() {
        return unit + " " + number;
    }

    public byte[] json() {
        return json;
    }

    /** For a row with a quoted line break: those of its lines that would be whole rows if the quote were text. */
    public List<FileRecord> linesAsRows() {
        return linesAsRows;
    }

    void setLinesAsRows(List<FileRecord> rows) {
        linesAsRows = rows;
    }

    /** The same under any mapping. A row's JSON is not, as the mapping names its members. */
    public byte[] identity() {
        return cells == null ? json : String.join("\t", cells).stripTrailing().getBytes(StandardCharsets.UTF_8);
    }

    /** Decodes the record as a worker would that found it in the topic with this timestamp. */
    public void decode(RecordDecoder decoder, String topic, long timestamp, Increments out) throws Rejection {
        if (rejection != null) {
            throw rejection;
        }
        if (json[0] > ' ' && json[0] != '{' && json[0] != '[') {
            // The decoder's own advice is about Kafka's wire formats.
            throw new Rejection(Reason.MALFORMED, "the " + unit + " is not a JSON object");
        }
        decoder.decode(new UnsentRecord(topic, ByteBuffer.wrap(json), timestamp), out);
        if (restores != null) {
            restores.requireRestoredBy(out, timestamp);
        }
    }
}
