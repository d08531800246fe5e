package dev.tally.publish.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.event.Increments;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.event.Series;
import dev.tally.query.rows.DataRows;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@code tally export}.
 *
 * @param fields the values of its splits or breakdown
 */
record ExportedCount(
        String kind, String entity, String event, String period, String count, Map<String, String> fields) {
    static final List<String> COLUMNS = List.of("kind", "entity", "event", "period", "count");
    private static final Pattern WEEK_OR_LONGER = Pattern.compile("\\d{4}(-W?\\d\\d)?|(\\d{4}-[^/]*|\\.\\.)/.*");
    private static final Pattern ESCAPE = Pattern.compile("\\\\u(00[0189][0-9a-f]|007f|202[89a-e]|206[6-9])");

    /** Takes the cells too, if the row is from a CSV. */
    static ExportedCount of(ObjectNode row, @Nullable List<String> cells) throws Rejection {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> member : row.properties()) {
            String text = member.getValue().asText("");
            fields.put(member.getKey(), cells == null ? text : fromCell(text));
        }
        for (String column : COLUMNS) {
            if (fields.getOrDefault(column, "").isEmpty()) {
                throw new Rejection(Reason.MISSING_FIELD, "the exported row has no " + column);
            }
        }
        if (cells != null && !cells.contains(row.path("entity").asText())) {
            throw unclear("a spreadsheet may have changed the id");
        }
        ExportedCount count = new ExportedCount(
                take(fields, "kind"),
                take(fields, "entity"),
                take(fields, "event"),
                take(fields, "period"),
                take(fields, "count"),
                fields);
        if (WEEK_OR_LONGER.matcher(count.period).matches()) {
            throw new Rejection(
                    Reason.BAD_TIME,
                    "the sum for " + count.period + " cannot be divided into days: export with --step day or hour");
        }
        return count;
    }

    private static String take(Map<String, String> fields, String column) {
        return String.valueOf(fields.remove(column));
    }

    private static String fromCell(String cell) throws Rejection {
        if (ESCAPE.matcher(cell).find()) {
            throw unclear(cell + " may stand for text with a control character");
        }
        return DataRows.withoutFormulaGuard(cell);
    }

    private static Rejection unclear(String problem) {
        return new Rejection(Reason.BAD_VALUE, problem + ": export with --format jsonl, which keeps text as it is");
    }

    /** Tally's own event, with the kind and the fields beside its usual members. */
    ObjectNode toEvent() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        fields.forEach(json::put);
        return json.put("kind", kind)
                .put("entity", entity)
                .put("event", event)
                .put("time", period)
                .put("count", count);
    }

    /** Refuses a mapping under which the event, sent at that timestamp, would count as anything but this row. */
    void requireRestoredBy(Increments increments, long timestamp) throws Rejection {
        Map<String, String> counted = new HashMap<>();
        int ownCounts = 0;
        boolean same = true;
        byte[] text = increments.text();
        for (int i = 0; i < increments.size(); i++) {
            Series series =
                    Series.parse(new String(text, increments.seriesStart(i), increments.seriesLength(i), UTF_8));
            series.values().forEach((field, value) -> counted.merge(field, value, (a, b) -> a.isEmpty() ? b : a));
            ownCounts += increments.isBreakdown(i) ? 0 : 1;
            same &= series.kind().equals(kind)
                    && series.event().equals(event)
                    && entity.equals(new String(text, increments.entityStart(i), increments.entityLength(i), UTF_8))
                    && Long.toString(increments.count(i)).equals(count.replaceAll("[^-\\d]", ""))
                    && increments.timeMillis(i) != timestamp;
        }
        if (!same || ownCounts != 1) {
            throw new Rejection(
                    Reason.BAD_VALUE,
                    "the mapping would not count the exported row as it is: give the topic the counter {kind: " + kind
                            + ", where: {kind: " + kind + "}}, and one like it for each other kind");
        }
        for (Map.Entry<String, String> field : fields.entrySet()) {
            if (!counted.getOrDefault(field.getKey(), Series.OTHER).equals(field.getValue())) {
                throw new Rejection(
                        Reason.BAD_VALUE,
                        "the mapping would lose the exported row's " + field.getKey() + "=" + field.getValue()
                                + ": give it that split or breakdown, or export without --by " + field.getKey());
            }
        }
    }
}
