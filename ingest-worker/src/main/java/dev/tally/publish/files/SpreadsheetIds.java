package dev.tally.publish.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.decode.expression.Expressions;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Restores the whole-number ids in a row that a spreadsheet or data frame saved as 123.0, 1.23E+02 or 1,234. Only rows need
 * this: JSON and Avro tell a number from a text, and their texts stay as they are.
 */
final class SpreadsheetIds {
    /** Not 12e3 or 1E5, which may be hexadecimal. */
    private static final Pattern AS_FLOAT = Pattern.compile(
            "-?((0|[1-9]\\d{0,39})[.,]0{1,20}|[1-9]([.,]\\d{1,30})?[eE]\\+\\d{2,3}|[1-9]\\.\\d{1,30}E\\d\\d?)");

    private static final Pattern GROUPED = Pattern.compile("[1-9]\\d{0,2}([,\u00a0\u202f]\\d{3}){1,6}");
    /** Not four groups, which may be an IP address. */
    private static final Pattern GROUPED_BY_POINTS = Pattern.compile("[1-9]\\d{0,2}(\\.\\d{3}){1,2}");
    /** From here on, a double no longer holds every whole number. */
    private static final BigDecimal MIN_INEXACT_DOUBLE = BigDecimal.valueOf(1L << 53);

    private static final Set<String> ID_KEYS = Set.of("entity", "id", "visitor");

    private final List<List<String>> paths;
    /** What the expressions of ids read, besides. A comma in such a cell may divide a list, so it stays. */
    private final List<List<String>> expressionInputs;

    SpreadsheetIds(TopicRules rules) {
        Function<CounterRule, Stream<ValueSource>> ids = rule -> Stream.concat(
                rule.entity().stream(), rule.uniques() == null ? Stream.empty() : rule.visitor().stream());
        paths = Stream.concat(rules.id().stream(), rules.counters().stream().flatMap(ids))
                .map(ValueSource::steps)
                .filter(steps -> !steps.isEmpty())
                .distinct()
                .toList();
        expressionInputs =
                Expressions.inputs(rules.expressions().stream()
                                .filter(use -> ID_KEYS.contains(use.key()))
                                .toList())
                        .stream()
                        .map(ValueSource::steps)
                        .filter(steps -> !steps.isEmpty() && !paths.contains(steps))
                        .toList();
    }

    /** Throws {@link Rejection} if an id cannot be told from what is left of it. */
    void restore(ObjectNode row) throws Rejection {
        restore(row, paths, true);
        restore(row, expressionInputs, false);
    }

    private static void restore(ObjectNode row, List<List<String>> columns, boolean isWholeId) throws Rejection {
        for (List<String> path : columns) {
            JsonNode parent = row;
            for (int i = 0; i < path.size() - 1; i++) {
                parent = parent.path(path.get(i));
            }
            String name = path.get(path.size() - 1);
            String text = parent.path(name).asText();
            if (mayBeFormatted(text)
                    && (isWholeId || isFloatWithoutList(text))
                    && parent instanceof ObjectNode object) {
                object.put(name, restored(text, "the id at " + String.join(".", path), "publish JSON"));
            }
        }
    }

    private static boolean isFloatWithoutList(String text) {
        return AS_FLOAT.matcher(text).matches() && (text.indexOf(',') < 0 || text.indexOf('+') >= 0);
    }

    /** A quick test, so that most ids skip the regular expressions. */
    private static boolean mayBeFormatted(String text) {
        for (int i = 1; i < text.length(); i++) {
            if (".,+\u00a0\u202f".indexOf(text.charAt(i)) >= 0) {
                return true;
            }
        }
        return false;
    }

    /** The last argument says what to do if the text is meant as it stands. */
    static String restored(String text, String what, String instead) throws Rejection {
        if (!mayBeFormatted(text)) {
            return text;
        }
        if (GROUPED.matcher(text).matches()) {
            return text.replaceAll("\\D", "");
        }
        if (GROUPED_BY_POINTS.matcher(text).matches()) {
            throw rejection(text, what, instead, "may be a number with thousands separators");
        }
        return AS_FLOAT.matcher(text).matches() ? wholeNumber(text, what, instead) : text;
    }

    private static String wholeNumber(String text, String what, String instead) throws Rejection {
        BigDecimal number = new BigDecimal(text.replace(',', '.'));
        if (number.scale() < 0 || number.abs().compareTo(MIN_INEXACT_DOUBLE) >= 0) {
            throw rejection(text, what, instead, "may have lost its last digits in a spreadsheet");
        }
        if (number.stripTrailingZeros().scale() > 0) {
            throw rejection(text, what, instead, "is not clearly a whole number");
        }
        return number.toBigInteger().toString();
    }

    private static Rejection rejection(String text, String what, String instead, String problem) {
        return new Rejection(
                Reason.BAD_VALUE,
                what + ", " + text + ", " + problem + ": export that column again, as text, or " + instead
                        + " if it is meant so");
    }
}
