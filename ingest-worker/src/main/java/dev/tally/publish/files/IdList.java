package dev.tally.publish.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.Erasures;
import dev.tally.event.Rejection;
import dev.tally.fault.SettingException;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads entity ids from a text file, one a line. It refuses what it would have to guess at, as they are to be erased. */
public final class IdList {
    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]|\"\")*+)\"");
    private static final Pattern SEPARATOR = Pattern.compile("[,;\t|\"]");

    /** Spaces, a byte-order mark where files were joined, and a spreadsheet's empty cells. */
    private static final Pattern PADDING = Pattern.compile("^[\\h\\ufeff,;]++|(?<![\\h,;])[\\h,;]++$");

    private IdList() {}

    /** The name {@code -} stands for standard input. */
    public static Set<String> read(String name, InputStream standardInput) {
        try (EventFile file = new EventFile(name, standardInput)) {
            return file.read((in, gzipped) -> {
                BufferedReader lines = new BufferedReader(new InputStreamReader(in, UTF_8.newDecoder()));
                Set<String> ids = new LinkedHashSet<>();
                int number = 1;
                for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
                    String id = idIn(line, name + " line " + number);
                    if (!id.isEmpty() && ids.add(id) && ids.size() > Erasures.MAX_ENTRIES) {
                        throw new SettingException(
                                name + " has over " + Erasures.MAX_ENTRIES + " ids, which is the limit");
                    }
                }
                return ids;
            });
        }
    }

    private static String idIn(String line, String place) {
        String cell = PADDING.matcher(line).replaceAll("");
        Matcher quoted = QUOTED.matcher(cell);
        if (!quoted.matches() && SEPARATOR.matcher(cell).find()) {
            throw new SettingException(
                    place + " has several cells: keep only the column of ids, and quote an id that holds a separator");
        }
        String id = quoted.matches() ? quoted.group(1).replace("\"\"", "\"") : cell;
        if (isDoubtful(id)) {
            throw new SettingException(
                    place + " has " + id
                            + ", which a spreadsheet may have made of another id: save the column as text, or give that id as an argument if it is meant so");
        }
        return id;
    }

    private static boolean isDoubtful(String id) {
        try {
            return CsvHeader.isSpreadsheetError(id)
                    || !SpreadsheetIds.restored(id, "the id", "").equals(id);
        } catch (Rejection lostDigits) {
            return true;
        }
    }
}
