package dev.tally.publish.files;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.mapping.LookupTables;
import dev.tally.mapping.TopicRules;
import dev.tally.publish.upload.FileCheck;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A file of events that can be read more than once: JSON, CSV or an Avro container, gzipped or not. */
public final class EventFile implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int PEEK_BYTES = 32 * 1024;

    private final String name;
    private final boolean piped;
    private final List<Path> temporaryFiles = new ArrayList<>();
    private final Path path;
    private final boolean quotesGuessed;
    private Quotes quotes;
    private LookupTables tables = LookupTables.NONE;
    private List<DateOrder> dateOrders = List.of();
    private @Nullable String mismatch;

    public EventFile(String name, InputStream standardInput) {
        this(name, standardInput, null);
    }

    /**
     * Standard input, named {@code -}, and any other pipe is first copied to a temporary file.
     *
     * @param quotes null to have {@link FileCheck} find out
     */
    public EventFile(String name, InputStream standardInput, @Nullable Quotes quotes) {
        quotesGuessed = quotes == null;
        this.quotes = quotes == null ? Quotes.ENCLOSE : quotes;
        boolean isStandardInput = name.equals("-");
        this.name = isStandardInput ? "standard input" : name;
        Path given = Path.of(name);
        if (!isStandardInput && (Files.isDirectory(given) || !Files.isReadable(given))) {
            throw new SettingException(name + " is not a readable file");
        }
        piped = isStandardInput || !Files.isRegularFile(given);
        try {
            path = !piped ? given : copyToTemporaryFile(isStandardInput ? standardInput : Files.newInputStream(given));
        } catch (IOException e) {
            close();
            throw new TallyException(this.name + " cannot be copied to a temporary file: " + e.getMessage(), e);
        }
    }

    /** For rules whose expressions read tables. */
    public void useTables(LookupTables tables) {
        this.tables = tables;
    }

    public String name() {
        return name;
    }

    /** Once the file has been read: what suggests that its columns are not those that the mapping means. */
    public Optional<String> columnMismatch() {
        return Optional.ofNullable(mismatch).map(text -> name + " " + text);
    }

    /** Returns false, and changes nothing, if the user has said what quotes mean. */
    public boolean tryQuotesAsText() {
        quotes = quotesGuessed ? Quotes.TEXT : quotes;
        return quotesGuessed;
    }

    /** Once the file has been read: whether its dates have shown their order, so that more can be read next time. */
    public boolean resolveDateOrders() {
        boolean any = false;
        for (DateOrder order : dateOrders) {
            any |= order.resolve();
        }
        return any;
    }

    public boolean isPiped() {
        return piped;
    }

    private Path copyToTemporaryFile(InputStream from) throws IOException {
        Path copy = Files.createTempFile("tally-", ".events");
        temporaryFiles.add(copy);
        copy.toFile().deleteOnExit();
        try (from;
                OutputStream to = Files.newOutputStream(copy)) {
            from.transferTo(to);
        }
        return copy;
    }

    /** Hands over each record until the visitor returns false. */
    public void forEach(TopicRules rules, Predicate<FileRecord> visitor) {
        read((in, gzipped) -> {
            String start = peek(in);
            if (start.startsWith("Obj\u0001")) {
                try (AvroRecords records = new AvroRecords(gzipped ? copyToTemporaryFile(in) : path, rules, tables)) {
                    visit(records, visitor);
                }
            } else {
                visit(ExportedRows.of(textRecords(in, start, rules), rules), visitor);
            }
            return this;
        });
    }

    interface ContentReader<T> {
        T read(BufferedInputStream in, boolean gzipped) throws IOException;
    }

    /** The reader gets the content unpacked, and without a byte-order mark. */
    <T> T read(ContentReader<T> reader) {
        try (BufferedInputStream raw = new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES)) {
            boolean gzipped = peek(raw).startsWith("\u001f\u008b");
            InputStream plain = gzipped ? new GZIPInputStream(raw, BUFFER_BYTES) : raw;
            try (var in = new BufferedInputStream(
                    BOMInputStream.builder().setInputStream(plain).get(), BUFFER_BYTES)) {
                requireReadable(peek(in));
                return reader.read(in, gzipped);
            }
        } catch (CharacterCodingException e) {
            throw notUtf8();
        } catch (EOFException e) {
            throw new TallyException(name + " is cut off", e);
        } catch (IOException e) {
            throw new TallyException(name + " cannot be read: " + e.getMessage(), e);
        }
    }

    private void requireReadable(String start) {
        if (start.startsWith("PK\u0003\u0004") || start.startsWith("PAR1")) {
            throw new TallyException(name + " is a ZIP, spreadsheet or Parquet file: save it as CSV or JSON");
        }
        if (start.startsWith("\u00ff\u00fe") || start.startsWith("\u00fe\u00ff") || start.indexOf(0) == 1) {
            throw notUtf8();
        }
    }

    private FileRecords textRecords(BufferedInputStream in, String start, TopicRules rules) throws IOException {
        String text = start.strip();
        String lowerName = name.toLowerCase(Locale.ROOT);
        boolean json = lowerName.matches(".*\\.(jsonl?|ndjson)(\\.gz)?")
                || (!lowerName.matches(".*\\.[ct]sv(\\.gz)?")
                        && (text.startsWith("[") || text.lines().anyMatch(line -> line.startsWith("{"))));
        if (!json && !text.isEmpty()) {
            if (dateOrders.isEmpty()) {
                dateOrders = DateOrder.ofTimesIn(rules);
            }
            CsvRows rows = new CsvRows(in, rules, quotes, quotesGuessed, dateOrders);
            mismatch = rows.header().mismatch(rules);
            return rows;
        }
        return JsonValues.isNeededFor(start, rules.recordsAreLists())
                ? new JsonValues(in, rules.recordsAreLists())
                : new JsonLines(in);
    }

    private TallyException notUtf8() {
        return new TallyException(name + " is not UTF-8: save it in that encoding, or convert it with iconv");
    }

    private static void visit(FileRecords records, Predicate<FileRecord> visitor) throws IOException {
        FileRecord record = records.next();
        while (record != null && visitor.test(record)) {
            record = records.next();
        }
    }

    /** The first bytes, each as one character. */
    private static String peek(BufferedInputStream in) throws IOException {
        in.mark(PEEK_BYTES);
        String start = new String(in.readNBytes(PEEK_BYTES), StandardCharsets.ISO_8859_1);
        in.reset();
        return start;
    }

    @Override
    public void close() {
        temporaryFiles.forEach(copy -> copy.toFile().delete());
    }
}
