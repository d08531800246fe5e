package dev.tally.publish;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.TallyException;
import dev.tally.mapping.Limits;
import dev.tally.mapping.TopicRules;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a CSV file into JSON objects of text, with a member for each column. */
final class CsvRows implements FileRecords {
    private static final char[] SEPARATORS = {',', ';', '\t', '|'};
    private static final int HEAD_BYTES = 256 * 1024;
    /** The header may follow a title and some notes. */
    private static final int HEAD_ROWS = 30;

    private static final int MOST_COLUMNS = 20_000;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final CsvFactory CSV = CsvFactory.builder()
            .enable(CsvParser.Feature.TRIM_SPACES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Limits.RECORD_BYTES)
                    .build())
            .build();

    private final CsvParser parser;
    private final CsvHeader header;
    private long line;

    /** The header is the row, and the separator the one, with which most of the mapping's paths are named. */
    CsvRows(BufferedInputStream in, TopicRules rules) throws IOException {
        in.mark(HEAD_BYTES);
        String head = new String(in.readNBytes(HEAD_BYTES), StandardCharsets.UTF_8);
        in.reset();
        Candidate best = new Candidate(',', 0, 0);
        for (char separator : SEPARATORS) {
            Candidate candidate = bestRow(head, separator, rules);
            best = candidate.matches() > best.matches() ? candidate : best;
        }
        if (best.matches() == 0) {
            throw new TallyException(
                    "the file is not JSON Lines or Avro, nor CSV whose header names any of the mapping's"
                            + " columns: "
                            + CsvHeader.paths(rules).stream()
                                    .map(path -> String.join(".", path))
                                    .collect(Collectors.joining(", "))
                            + "; other columns need a mapping in --config");
        }
        parser = parser(new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()), best.separator());
        for (int row = 0; row < best.row(); row++) {
            List<String> title = readRow(parser);
            if (title != null && CsvHeader.matches(title, rules) > 1) {
                throw twoHeaders();
            }
        }
        List<String> names = readRow(parser);
        header = new CsvHeader(names == null ? List.of() : names, rules);
    }

    CsvHeader header() {
        return header;
    }

    private TallyException twoHeaders() {
        return new TallyException(
                "the file has headers with different columns, one in line " + line + ": publish each part by itself");
    }

    private record Candidate(char separator, int row, long matches) {}

    private Candidate bestRow(String head, char separator, TopicRules rules) throws IOException {
        Candidate best = new Candidate(separator, 0, 0);
        try (CsvParser trial = parser(new StringReader(head), separator)) {
            List<String> cells = readRow(trial);
            for (int row = 0; cells != null && row < HEAD_ROWS; row++, cells = readRow(trial)) {
                long matches = CsvHeader.matches(cells, rules);
                best = matches > best.matches() ? new Candidate(separator, row, matches) : best;
            }
            return best;
        } catch (JsonProcessingException e) {
            // With the wrong separator, quotes are out of place.
            return best;
        }
    }

    private static CsvParser parser(Reader text, char separator) throws IOException {
        CsvParser parser = CSV.createParser(text);
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
        return parser;
    }

    private @Nullable List<String> readRow(CsvParser from) throws IOException {
        if (from.nextToken() == null) {
            return null;
        }
        List<String> cells = new ArrayList<>();
        long length = 0;
        while (from.nextToken() == JsonToken.VALUE_STRING) {
            if (cells.isEmpty()) {
                line = from.currentTokenLocation().getLineNr();
            }
            cells.add(from.getText());
            length += from.getTextLength();
            if (cells.size() > MOST_COLUMNS || length > Limits.RECORD_BYTES) {
                throw new TallyException("line " + line + " is over " + MOST_COLUMNS + " cells or "
                        + (Limits.RECORD_BYTES >> 20) + " MiB");
            }
        }
        return cells;
    }

    @Override
    public @Nullable FileRecord next() throws IOException {
        try {
            List<String> cells = readRow(parser);
            while (cells != null && (isBlank(cells) || header.isRepeatedBy(cells))) {
                cells = readRow(parser);
            }
            return cells == null ? null : record(cells);
        } catch (JsonProcessingException e) {
            throw new TallyException("the CSV breaks off at or after line " + line + ": " + e.getOriginalMessage(), e);
        }
    }

    private FileRecord record(List<String> cells) throws IOException {
        if (header.resembles(cells)) {
            throw twoHeaders();
        }
        boolean spills = cells.size() > header.width() && !isBlank(cells.subList(header.width(), cells.size()));
        if (spills || cells.size() < header.namedWidth()) {
            return FileRecord.badLine(
                    line,
                    Reason.MALFORMED,
                    "the row has " + cells.size() + " cells and the header " + header.width()
                            + (spills ? "; a cell that holds the separator needs quotes" : ""));
        }
        return FileRecord.row(line, JSON.writeValueAsBytes(header.toJson(cells)), cells);
    }

    private static boolean isBlank(List<String> cells) {
        return cells.stream().allMatch(String::isBlank);
    }
}
