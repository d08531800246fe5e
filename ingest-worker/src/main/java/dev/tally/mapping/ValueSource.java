package dev.tally.mapping;

import dev.tally.fault.SettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a value comes from.
 *
 * @param text the path as typed, the constant or the expression
 */
public record ValueSource(Origin origin, String text) {
    /** The step of a path that goes into every item of a list. */
    public static final String EACH = "[]";

    private static final String HEADER_PREFIX = "$header.";
    private static final Pattern STEP = Pattern.compile("\\[]|\\[\"([^\"]+)\"]|(?:^|(?<!^)\\.)([^.\\[\\]]+)");

    public enum Origin {
        FIELD,
        CONSTANT,
        EXPRESSION,
        KEY,
        HEADER,
        TIMESTAMP
    }

    public static ValueSource constant(String text) {
        return new ValueSource(Origin.CONSTANT, text);
    }

    public static ValueSource expression(String text) {
        return new ValueSource(Origin.EXPRESSION, text.strip());
    }

    public static ValueSource path(String text) {
        if (text.equals("$key")) {
            return new ValueSource(Origin.KEY, text);
        }
        if (text.equals("$timestamp")) {
            return new ValueSource(Origin.TIMESTAMP, text);
        }
        if (text.startsWith(HEADER_PREFIX)) {
            return new ValueSource(Origin.HEADER, text);
        }
        if (text.startsWith("$.") || split(text).isEmpty()) {
            throw new SettingException("'" + text + "' is not a path such as listing.id, results[].id or a[\"b.c\"]");
        }
        return new ValueSource(Origin.FIELD, text);
    }

    public String header() {
        return text.substring(HEADER_PREFIX.length());
    }

    /** Field names and {@link #EACH}, from the record's root. Empty unless the origin is a field. */
    public List<String> steps() {
        return origin == Origin.FIELD ? split(text) : List.of();
    }

    /** The steps up to and including the innermost {@link #EACH}. */
    public List<String> list() {
        List<String> steps = steps();
        return steps.subList(0, steps.lastIndexOf(EACH) + 1);
    }

    private static List<String> split(String path) {
        List<String> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path).useAnchoringBounds(false).useTransparentBounds(true);
        for (int at = 0; at < path.length(); at = step.end()) {
            if (!step.region(at, path.length()).lookingAt()) {
                return List.of();
            }
            steps.add(step.group(1) != null ? step.group(1) : step.group(2) != null ? step.group(2) : EACH);
        }
        return List.copyOf(steps);
    }
}
