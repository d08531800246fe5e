package dev.tally.decode.expression.function;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a member of an object, an item of a list, or a row of a lookup table. */
public final class Members {
    private Members() {}

    /**
     * Takes the second argument's member or item from the first.
     *
     * @param ofRecord whether an absent member is a missing value, as for a path, and not a failure
     */
    public static Object select(Arguments args, boolean optional, boolean ofRecord) {
        boolean inOptional = args.get(0) instanceof Optional;
        Object container = args.get(0) instanceof Optional<?> wrapped ? wrapped.orElse(null) : args.get(0);
        Object found = null;
        if (container instanceof List<?> list) {
            long index = args.whole(1);
            found = index >= 0 && index < list.size() ? list.get((int) index) : null;
        } else if (!Values.isMissing(container)) {
            found = find(
                    args.require(container instanceof Map<?, ?> map ? map : null, 0, "an object or a list"),
                    args.get(1));
        }
        if (optional || inOptional) {
            return Values.optional(found);
        }
        if (found == null && (container instanceof List || !ofRecord)) {
            throw args.failure(0, "has nothing at " + Values.show(args.get(1)));
        }
        return found == null ? Values.MISSING : found;
    }

    /** The argument is the key. */
    public static Object row(Map<String, String> table, String name, Arguments args, boolean optional) {
        String value = table.get(optional ? args.textOrEmpty(0) : args.text(0));
        if (optional) {
            return Values.optional(value);
        }
        if (value == null) {
            throw args.failure(0, "is " + Values.show(args.get(0)) + ", which the table " + name + " lacks");
        }
        return value;
    }

    public static boolean hasRow(Map<String, String> table, Arguments args) {
        return table.containsKey(args.textOrEmpty(0));
    }

    static @Nullable Object find(Map<?, ?> map, Object key) {
        Object found = map.get(key);
        if (found == null) {
            Object otherSpelling = key instanceof String ? Values.numberOrNull(key) : Values.textOrNull(key);
            return otherSpelling == null ? null : map.get(otherSpelling);
        }
        return found;
    }
}
