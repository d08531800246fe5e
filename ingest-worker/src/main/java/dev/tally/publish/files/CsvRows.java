package dev.tally.publish.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.fault.TallyException;
import dev.tally.mapping.TopicRules;
import dev.tally.metrics.HumanUnits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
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
    private static final int MAX_LINES_IN_CELL_CHECKED = 1_000;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");
    /** A cell that was most likely meant to be quoted, unlike {@code "Sunny" flat}. */
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*|.*\")");

    private final Quotes quotes;
    private final boolean quotesGuessed;
    private final List<DateOrder> dateOrders;
    private final String separator;
    private final CsvCells parser;
    private final CsvHeader header;
    private final SpreadsheetIds ids;

    /** The header is the row, and the separator the one, with which most of the mapping's paths are named. */
    CsvRows(BufferedInputStream in, TopicRules rules, Quotes quotes, boolean quotesGuessed, List<DateOrder> dateOrders)
            throws IOException {
        this.dateOrders = dateOrders;
        this.quotes = quotes;
        ids = new SpreadsheetIds(rules);
        this.quotesGuessed = quotesGuessed;
        in.mark(CsvCells.HEAD_BYTES);
        String head = new String(in.readNBytes(CsvCells.HEAD_BYTES), StandardCharsets.UTF_8);
        in.reset();
        HeaderCandidate best = new HeaderCandidate(',', 0, 0);
        for (char tried : CsvCells.SEPARATORS) {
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
        parser = new CsvCells(new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()), best.separator(), quotes);
        for (int row = 0; row < best.row(); row++) {
            List<String> title = parser.nextRow();
            if (title != null && CsvHeader.matches(title, rules) > 1) {
                throw twoHeaders();
            }
        }
        List<String> names = parser.nextRow();
        if (quotesGuessed && names != null && names.stream().anyMatch(this::spansRows)) {
            throw new MisquotedException(
                    "a quote in the header, in line " + parser.line() + ", takes in the rows below it:"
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
        return new TallyException("the file has headers with different columns, one in line " + parser.line()
                + ": publish each part by itself");
    }

    private record HeaderCandidate(char separator, int row, long matches) {}

    private HeaderCandidate findHeader(String head, char separator, TopicRules rules) throws IOException {
        HeaderCandidate best = new HeaderCandidate(separator, 0, 0);
        try (CsvCells trial = new CsvCells(new StringReader(head), separator, quotes)) {
            List<String> cells = trial.nextRow();
            for (int row = 0; cells != null && row < CsvCells.HEAD_ROWS; row++, cells = trial.nextRow()) {
                long matches = CsvHeader.matches(cells, rules);
                best = matches > best.matches() ? new HeaderCandidate(separator, row, matches) : best;
            }
            return best;
        } catch (JsonProcessingException e) {
            // With the wrong separator, quotes are out of place.
            return best;
        }
    }

    @Override
    public @Nullable FileRecord next() throws IOException {
        try {
            List<String> cells = parser.nextRow();
            while (cells != null && (isBlank(cells) || header.isRepeatedBy(cells))) {
                cells = parser.nextRow();
            }
            return cells == null ? null : record(cells);
        } catch (JsonProcessingException e) {
            throw new MisquotedException(
                    "the CSV breaks off at or after line " + parser.line() + ": " + e.getOriginalMessage()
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
                throw new MisquotedException("the quotes in line " + parser.line() + " are no plain text");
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
        return FileRecord.row(parser.line(), JSON.writeValueAsBytes(json), cells, rejection);
    }

    private FileRecord wrongWidth(List<String> cells) {
        return FileRecord.badLine(
                parser.line(),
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
            List<String> parts = Arrays.stream(text.split(Pattern.quote(separator), CsvCells.MAX_COLUMNS))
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
