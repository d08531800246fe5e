package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.TallyException;
import dev.tally.mapping.RecordLimits;
import dev.tally.mapping.TopicRules;
import dev.tally.metrics.HumanUnits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a CSV file into JSON objects of text, with a member for each column. */
final class CsvRows implements FileRecords {
    private static final char[] SEPARATORS = {',', ';', '\t', '|'};
    private static final int HEADER_SEARCH_BYTES = 256 * 1024;
    /** The header may follow a title and some notes. */
    private static final int HEADER_SEARCH_ROWS = 30;

    private static final int MAX_COLUMNS = 20_000;
    private static final int MAX_LINES_IN_CELL_CHECKED = 1_000;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final CsvFactory CSV = CsvFactory.builder()
            .enable(CsvParser.Feature.TRIM_SPACES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(RecordLimits.RECORD_BYTES)
                    .build())
            .build();

    private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");
    /** A cell that was most likely meant to be quoted, unlike {@code "Sunny" flat}. */
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*|.*\")");

    private final Quotes quotes;
    private final boolean quotesGuessed;
    private final List<DateOrder> dateOrders;
    private final String separator;
    private final CsvParser parser;
    private final CsvHeader header;
    private final SpreadsheetIds ids;
    private long line;

    /** The header is the row, and the separator the one, with which most of the mapping's paths are named. */
    CsvRows(BufferedInputStream in, TopicRules rules, Quotes quotes, boolean quotesGuessed, List<DateOrder> dateOrders)
            throws IOException {
        this.dateOrders = dateOrders;
        this.quotes = quotes;
        ids = new SpreadsheetIds(rules);
        this.quotesGuessed = quotesGuessed;
        in.mark(HEADER_SEARCH_BYTES);
        String head = new String(in.readNBytes(HEADER_SEARCH_BYTES), StandardCharsets.UTF_8);
        in.reset();
        HeaderCandidate best = new HeaderCandidate(',', 0, 0);
        for (char tried : SEPARATORS) {
            HeaderCandidate candidate = findHeader(head, tried, rules);
            best = candidate.matches() > best.matches() ? candidate : best;
        }
        if (best.matches() == 0) {
            throw new MisquotedException("the file is not JSON or Avro, nor CSV whose header names any of the mapping's"
                    + " columns: "
                    + CsvHeader.paths(rules).stream()
                            .map(path -> String.join(".", path))
                            .collect(Collectors.joining(", "))
                    + "; other columns need a mapping in --config");
        }
        separator = String.valueOf(best.separator());
        parser = parser(new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()), best.separator());
        for (int row = 0; row < best.row(); row++) {
            List<String> title = readRow(parser);
            if (title != null && CsvHeader.matches(title, rules) > 1) {
                throw twoHeaders();
            }
        }
        List<String> names = readRow(parser);
        if (quotesGuessed && names != null && names.stream().anyMatch(this::spansRows)) {
            throw new MisquotedException("a quote in the header, in line " + line + ", takes in the rows below it:"
                    + " remove it, or say what quotes mean with --quotes text or --quotes enclose");
        }
        header = new CsvHeader(names == null ? List.of() : names, rules);
    }

    private boolean spansRows(String cell) {
        return cell.contains(separator) && hasLineBreak(cell);
    }

    private static boolean hasLineBreak(String cell) {
        return cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0;
    }

    CsvHeader header() {
        return header;
    }

    private TallyException twoHeaders() {
        return new TallyException(
                "the file has headers with different columns, one in line " + line + ": publish each part by itself");
    }

    private record HeaderCandidate(char separator, int row, long matches) {}

    private HeaderCandidate findHeader(String head, char separator, TopicRules rules) throws IOException {
        HeaderCandidate best = new HeaderCandidate(separator, 0, 0);
        try (CsvParser trial = parser(new StringReader(head), separator)) {
            List<String> cells = readRow(trial);
            for (int row = 0; cells != null && row < HEADER_SEARCH_ROWS; row++, cells = readRow(trial)) {
                long matches = CsvHeader.matches(cells, rules);
                best = matches > best.matches() ? new HeaderCandidate(separator, row, matches) : best;
            }
            return best;
        } catch (JsonProcessingException e) {
            // With the wrong separator, quotes are out of place.
            return best;
        }
    }

    private CsvParser parser(Reader text, char separator) throws IOException {
        CsvParser parser = CSV.createParser(text);
        CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(separator);
        parser.setSchema(quotes == Quotes.TEXT ? schema.withoutQuoteChar() : schema);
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
            if (cells.size() > MAX_COLUMNS || length > RecordLimits.RECORD_BYTES) {
                throw new TallyException("line " + line + " is over " + MAX_COLUMNS + " cells or "
                        + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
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
            throw new MisquotedException("the CSV breaks off at or after line " + line + ": " + e.getOriginalMessage()
                    + (quotes == Quotes.ENCLOSE
                            ? "; mend the quotes, or if they are plain text, give --quotes text"
                            : ""));
        }
    }

    private FileRecord record(List<String> cells) throws IOException {
        if (header.looksLikeHeader(cells)) {
            throw twoHeaders();
        }
        FileRecord record = hasHeaderWidth(cells) ? row(cells) : wrongWidth(cells);
        if (quotesGuessed && quotes == Quotes.TEXT) {
            if (!hasHeaderWidth(cells) || header.mappedCells(cells).anyMatch(QUOTED.asMatchPredicate())) {
                throw new MisquotedException("the quotes in line " + line + " are no plain text");
            }
        } else if (quotesGuessed && cells.stream().anyMatch(CsvRows::hasLineBreak)) {
            record.setLinesAsRows(linesAsRows(cells));
        }
        return record;
    }

    private boolean hasHeaderWidth(List<String> cells) {
        return cells.size() >= header.namedWidth()
                && (cells.size() <= header.width() || isBlank(cells.subList(header.width(), cells.size())));
    }

    private FileRecord row(List<String> cells) throws IOException {
        String error = header.spreadsheetError(cells);
        Rejection rejection = error == null ? null : new Rejection(Reason.BAD_VALUE, error);
        ObjectNode json = header.toJson(cells);
        dateOrders.forEach(order -> order.apply(json));
        try {
            ids.restore(json);
        } catch (Rejection lost) {
            rejection = lost;
        }
        return FileRecord.row(line, JSON.writeValueAsBytes(json), cells, rejection);
    }

    private FileRecord wrongWidth(List<String> cells) {
        return FileRecord.badLine(
                line,
                Reason.MALFORMED,
                "the row has " + HumanUnits.count(cells.size(), "cell") + " and the header " + header.width()
                        + (cells.size() > header.width() ? "; a cell that holds the separator needs quotes" : ""));
    }

    private List<FileRecord> linesAsRows(List<String> cells) throws IOException {
        String unquoted = cells.stream()
                .map(cell -> hasLineBreak(cell) ? cell : cell.replace(separator, " "))
                .collect(Collectors.joining(separator));
        List<FileRecord> rows = new ArrayList<>();
        for (String text : LINE_BREAK.split(unquoted, MAX_LINES_IN_CELL_CHECKED)) {
            List<String> parts = Arrays.stream(text.split(Pattern.quote(separator), MAX_COLUMNS))
                    .map(String::strip)
                    .toList();
            if (hasHeaderWidth(parts)) {
                rows.add(row(parts));
            }
        }
        return rows;
    }

    private static boolean isBlank(List<String> cells) {
        return cells.stream().allMatch(String::isBlank);
    }
}
