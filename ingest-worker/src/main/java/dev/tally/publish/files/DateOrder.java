package dev.tally.publish.files;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.mapping.TimeFormat;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Whether a CSV column's dates have the day or the month first. A worker sees one record and must reject 02/04/2026,
 * but a 14/03/2026 elsewhere in the column resolves it.
 */
final class DateOrder {
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/])(\\d\\d?)\\2(\\d{4})(\\s.*)?");
    private static final int MONTHS = 12;

    private final List<String> path;
    private boolean sawDayFirst;
    private boolean sawMonthFirst;
    private boolean sawAmbiguous;
    private boolean resolved;

    private DateOrder(List<String> path) {
        this.path = path;
    }

    /** One for each time whose format is not stated. */
    static List<DateOrder> ofTimesIn(TopicRules rules) {
        List<List<String>> columns = CsvHeader.paths(rules);
        return rules.counters().stream()
                .filter(rule -> rule.timeFormat().equals(TimeFormat.AUTO))
                .flatMap(rule -> rule.time().stream())
                .map(ValueSource::steps)
                .filter(columns::contains)
                .distinct()
                .map(DateOrder::new)
                .toList();
    }

    /** Learns from the row's date; or, once the order is resolved, puts the year first in an ambiguous one. */
    void apply(ObjectNode row) {
        ObjectNode parent = row;
        for (String step : path.subList(0, path.size() - 1)) {
            if (!(parent.get(step) instanceof ObjectNode inner)) {
                return;
            }
            parent = inner;
        }
        String name = path.get(path.size() - 1);
        Matcher date = YEAR_LAST.matcher(parent.path(name).asText());
        if (!date.matches()) {
            return;
        }
        int first = Integer.parseInt(date.group(1));
        int second = Integer.parseInt(date.group(3));
        boolean ambiguous = first <= MONTHS && second <= MONTHS && first != second;
        if (!resolved) {
            sawDayFirst |= first > MONTHS && second <= MONTHS;
            sawMonthFirst |= second > MONTHS && first <= MONTHS;
            sawAmbiguous |= ambiguous;
        } else if (ambiguous) {
            String monthAndDay = sawDayFirst
                    ? dashAndTwoDigits(second) + dashAndTwoDigits(first)
                    : dashAndTwoDigits(first) + dashAndTwoDigits(second);
            parent.put(name, date.group(4) + monthAndDay + date.group().substring(date.end(4)));
        }
    }

    private static String dashAndTwoDigits(int number) {
        return (number < 10 ? "-0" : "-") + number;
    }

    /** Call after a pass over the file. Returns whether another pass would read more of its dates. */
    boolean resolve() {
        resolved = sawAmbiguous && sawDayFirst != sawMonthFirst;
        return resolved;
    }
}
