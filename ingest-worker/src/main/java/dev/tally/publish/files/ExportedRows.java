package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.event.Rejection;
import dev.tally.mapping.TopicRules;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the rows of {@code tally export} into events, if the first record is such a row. Other files pass unchanged. */
final class ExportedRows implements FileRecords {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final FileRecords records;
    private boolean first = true;
    private boolean isExport;

    private ExportedRows(FileRecords records) {
        this.records = records;
    }

    /** A mapping that reads the column {@code period} says for itself what the rows count. */
    static FileRecords of(FileRecords records, TopicRules rules) {
        return CsvHeader.paths(rules).contains(List.of("period")) ? records : new ExportedRows(records);
    }

    @Override
    public @Nullable FileRecord next() throws IOException {
        FileRecord record = records.next();
        if (record == null || !(first || isExport)) {
            return record;
        }
        ObjectNode row = parse(record);
        if (row == null) {
            // The decoder says what is wrong with it.
            return record;
        }
        isExport |= first && Stream.of("kind", "event", "period", "count").allMatch(row::has) && !row.has("time");
        first = false;
        if (!isExport) {
            return record;
        }
        try {
            ExportedCount count = ExportedCount.of(row, record.cells());
            return record.restoring(count, JSON.writeValueAsBytes(count.toEvent()));
        } catch (Rejection e) {
            return record.rejected(e);
        }
    }

    private static @Nullable ObjectNode parse(FileRecord record) throws IOException {
        try {
            return JSON.readTree(record.json()) instanceof ObjectNode row ? withUsualNames(row) : null;
        } catch (JsonProcessingException e) {
            return null;
        }
    }

    /** A header may have been retyped as {@code Kind} or {@code Period}. */
    private static ObjectNode withUsualNames(ObjectNode row) {
        ObjectNode renamed = row.objectNode();
        row.properties().forEach(member -> {
            String usual = CsvHeader.normalize(member.getKey());
            renamed.set(ExportedCount.COLUMNS.contains(usual) ? usual : member.getKey(), member.getValue());
        });
        return renamed;
    }
}
