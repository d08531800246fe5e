package dev.tally.event;

import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What is counted about an entity. As text it is the kind, a tab, the event and the splits. No name or value holds a
 * control character.
 *
 * @param splits a tab and {@code field=value} for each split field, sorted by field; empty without splits
 * @param breakdown {@code field=value} for one value of a breakdown, or {@code field=} for their sum; else empty. Such a
 *     series repeats counts of the one without it. Its text begins with a tab, this, and another tab.
 */
public record Series(String kind, String event, String splits, String breakdown) {
    public static final String DEFAULT_KIND = "entity";
    public static final char SEPARATOR = '\t';
    /** The value of a split field that a mapping does not list, or that a series does not have. */
    public static final String OTHER = "other";

    public Series(String kind, String event) {
        this(kind, event, "");
    }

    public Series(String kind, String event, String splits) {
        this(kind, event, splits, "");
    }

    public static Series parse(String text) {
        if (text.charAt(0) == SEPARATOR) {
            int end = text.indexOf(SEPARATOR, 1);
            Series own = parse(text.substring(end + 1));
            return new Series(own.kind, own.event, own.splits, text.substring(1, end));
        }
        int kindEnd = text.indexOf(SEPARATOR);
        int splitsStart = text.indexOf(SEPARATOR, kindEnd + 1);
        int eventEnd = splitsStart < 0 ? text.length() : splitsStart;
        return new Series(text.substring(0, kindEnd), text.substring(kindEnd + 1, eventEnd), text.substring(eventEnd));
    }

    /** One field's part of {@link #splits()}. */
    public static String split(String field, String value) {
        return SEPARATOR + field + '=' + value;
    }

    public String text() {
        return (breakdown.isEmpty() ? "" : SEPARATOR + breakdown + SEPARATOR) + kind + SEPARATOR + event + splits;
    }

    public Series inBreakdown(String field, String value) {
        return new Series(kind, event, splits, field + '=' + value);
    }

    /** The value of each split field or breakdown that this series has. */
    public SortedMap<String, String> values() {
        if (splits.isEmpty() && breakdown.isEmpty()) {
            return Collections.emptySortedMap();
        }
        SortedMap<String, String> values = new TreeMap<>();
        for (String split : (breakdown.isEmpty() ? splits : splits + SEPARATOR + breakdown)
                .substring(1)
                .split("\t", -1)) {
            int equals = split.indexOf('=');
            values.put(split.substring(0, equals), split.substring(equals + 1));
        }
        return values;
    }

    /** The splits and any breakdown for people to read, as {@code country=DE device=mobile}. */
    public String splitsLabel() {
        return (splits.replace(SEPARATOR, ' ') + ' ' + breakdown).strip();
    }

    public String valueOf(String field) {
        return values().getOrDefault(field, OTHER);
    }

    /** The group that this series falls in: it has just these split fields. */
    public Series groupedBy(Collection<String> fields) {
        if (fields.isEmpty()) {
            return splits.isEmpty() && breakdown.isEmpty() ? this : new Series(kind, event);
        }
        Map<String, String> values = values();
        return new Series(
                kind,
                event,
                fields.stream()
                        .sorted()
                        .map(field -> split(field, values.getOrDefault(field, OTHER)))
                        .collect(Collectors.joining()));
    }
}
