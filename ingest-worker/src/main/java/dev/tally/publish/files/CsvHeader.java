package dev.tally.publish.files;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.decode.expression.Expressions;
import dev.tally.fault.TallyException;
import dev.tally.mapping.Breakdown;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.Split;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A CSV file's columns, matched to the mapping's paths whatever their case and spacing. */
public final class CsvHeader {
    private static final int MAX_UNREAD_LISTED = 10;
    private static final Set<String> SPREADSHEET_ERRORS =
            Set.of("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#ERROR!");

    private final List<String> names;
    /** For each column, where its cells go in the JSON record; empty for a column that is left out. */
    private final List<List<String>> targets = new ArrayList<>();

    private final BitSet mappedColumns = new BitSet();
    /** The columns of entities and events, where any text would count. */
    private final BitSet entityAndEventColumns = new BitSet();

    /** The columns that expressions read, to which an empty cell is empty text. */
    private final BitSet expressionColumns = new BitSet();

    private final Set<String> normalizedNames = new HashSet<>();

    CsvHeader(List<String> names, TopicRules rules) {
        this.names = names;
        List<List<String>> paths = paths(rules);
        paths.forEach(path -> normalizedNames.add(normalize(String.join(".", path))));
        names.stream().map(CsvHeader::normalize).filter(name -> !name.isEmpty()).forEach(normalizedNames::add);
        for (String name : names) {
            // An unmapped column must not take the place of a mapped object.
            boolean taken = name.isBlank()
                    || paths.stream().anyMatch(path -> path.get(0).equals(name));
            targets.add(taken ? List.of() : List.of(name));
        }
        for (List<String> path : paths) {
            String wanted = String.join(".", path);
            List<Integer> matchingColumns = IntStream.range(0, names.size())
                    .filter(column -> normalize(names.get(column)).equals(normalize(wanted)))
                    .boxed()
                    .toList();
            if (matchingColumns.size() > 1 && Collections.frequency(names, wanted) != 1) {
                throw new TallyException("the header has " + matchingColumns.size() + " columns named " + wanted
                        + ": rename all but one");
            }
            if (!matchingColumns.isEmpty()) {
                int column = matchingColumns.size() == 1 ? matchingColumns.get(0) : names.indexOf(wanted);
                targets.set(column, path);
                mappedColumns.set(column);
                expressionColumns.set(
                        column,
                        Expressions.inputs(rules).stream()
                                .anyMatch(input -> input.steps().equals(path)));
                entityAndEventColumns.set(
                        column,
                        rules.counters().stream()
                                .flatMap(rule -> Stream.concat(rule.entity().stream(), rule.event().stream()))
                                .anyMatch(source -> source.steps().equals(path)));
            }
        }
    }

    /**
     * Null unless the mapping wants a column that is not here, while another lies unread, as after a typing mistake. No
     * record is rejected for a missing second entity, visitor, split or filter, so nothing else would show it.
     */
    @Nullable
    String mismatch(TopicRules rules) {
        List<List<String>> paths = paths(rules);
        List<String> absent = Stream.concat(
                        rules.counters().stream().flatMap(CsvHeader::optionalValues),
                        Expressions.inputs(rules).stream().map(List::of))
                .filter(choices -> choices.stream()
                        .map(ValueSource::steps)
                        .allMatch(path -> paths.contains(path) && !targets.contains(path)))
                .map(choices -> choices.get(0).text())
                .distinct()
                .toList();
        List<String> unread = IntStream.range(0, names.size())
                .filter(column -> !names.get(column).isBlank() && !paths.contains(targets.get(column)))
                .mapToObj(names::get)
                .toList();
        if (absent.isEmpty() || unread.isEmpty()) {
            return null;
        }
        return "has no column for the mapping's " + String.join(", ", absent) + "; it has these that nothing reads: "
                + String.join(", ", unread.subList(0, Math.min(unread.size(), MAX_UNREAD_LISTED)))
                + (unread.size() > MAX_UNREAD_LISTED ? " and more" : "");
    }

    /** For each value, the sources that may give it. */
    private static Stream<List<ValueSource>> optionalValues(CounterRule rule) {
        return Stream.of(
                        Stream.of(rule.entity()),
                        Stream.of(rule.visitor()).filter(visitor -> rule.uniques() != null && !visitor.isEmpty()),
                        rule.splits().stream().map(Split::sources),
                        rule.breakdowns().stream().map(Breakdown::sources),
                        rule.where().stream().map(filter -> List.of(filter.source())))
                .flatMap(values -> values);
    }

    /** How many of the mapping's paths these cells name. */
    static long matches(List<String> cells, TopicRules rules) {
        List<String> normalized = cells.stream().map(CsvHeader::normalize).toList();
        return paths(rules).stream()
                .filter(path -> normalized.contains(normalize(String.join(".", path))))
                .count();
    }

    static List<List<String>> paths(TopicRules rules) {
        return Expressions.sourcesRead(rules)
                .map(ValueSource::steps)
                .filter(steps -> !steps.isEmpty() && !steps.contains(ValueSource.EACH))
                .distinct()
                .toList();
    }

    static String normalize(String name) {
        StringBuilder normalized = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char next = name.charAt(i);
            if (!Character.isSpaceChar(next) && !Character.isWhitespace(next) && "_-\uFEFF".indexOf(next) < 0) {
                normalized.append(Character.toLowerCase(next));
            }
        }
        return normalized.toString();
    }

    Stream<String> mappedCells(List<String> cells) {
        return mappedColumns.stream().filter(column -> column < cells.size()).mapToObj(cells::get);
    }

    /** Null unless a formula that was to give an entity or an event has failed. */
    @Nullable
    String spreadsheetError(List<String> cells) {
        for (int column = entityAndEventColumns.nextSetBit(0);
                column >= 0;
                column = entityAndEventColumns.nextSetBit(column + 1)) {
            if (SPREADSHEET_ERRORS.contains(cells.get(column))) {
                return "the column " + names.get(column) + " holds the spreadsheet error " + cells.get(column);
            }
        }
        return null;
    }

    static boolean isSpreadsheetError(String cell) {
        return SPREADSHEET_ERRORS.contains(cell);
    }

    int width() {
        return names.size();
    }

    /** Separators at the end of the header name no column that a row must have. */
    int namedWidth() {
        int width = names.size();
        while (width > 0 && names.get(width - 1).isBlank()) {
            width--;
        }
        return width;
    }

    /** Files that were joined with cat repeat their header, and with it any byte-order mark. */
    boolean isRepeatedBy(List<String> cells) {
        return cells.size() == names.size()
                && IntStream.range(0, names.size())
                        .allMatch(i -> normalize(cells.get(i)).equals(normalize(names.get(i))));
    }

    /** Whether most of the cells are names of columns, and so no data. */
    boolean looksLikeHeader(List<String> cells) {
        int named = 0;
        int others = 0;
        for (int i = 0; i < cells.size() && 2 * others < cells.size(); i++) {
            if (normalizedNames.contains(normalize(cells.get(i)))) {
                named++;
            } else {
                others++;
            }
        }
        return named > Math.max(1, others);
    }

    ObjectNode toJson(List<String> cells) {
        ObjectNode record = JsonNodeFactory.instance.objectNode();
        for (int column = 0; column < Math.min(cells.size(), names.size()); column++) {
            List<String> path = targets.get(column);
            if (!path.isEmpty() && (!cells.get(column).isEmpty() || expressionColumns.get(column))) {
                ObjectNode parent = record;
                for (String step : path.subList(0, path.size() - 1)) {
                    parent = parent.get(step) instanceof ObjectNode inner ? inner : parent.putObject(step);
                }
                parent.put(path.get(path.size() - 1), cells.get(column));
            }
        }
        return record;
    }
}
