package dev.tally.redis;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns values into script arguments, and script replies into values. */
public final class Resp {
    private static final byte[] NOTHING = {};

    private Resp() {}

    public static byte[] utf8(Object value) {
        return value.toString().getBytes(StandardCharsets.UTF_8);
    }

    /** The list can be added to. */
    public static List<byte[]> arguments(Object... values) {
        List<byte[]> arguments = new ArrayList<>();
        for (Object value : values) {
            arguments.add(utf8(value));
        }
        return arguments;
    }

    /** Empty for a nil. */
    public static byte[] bytes(@Nullable Object reply) {
        return reply == null ? NOTHING : (byte[]) reply;
    }

    /** Empty for a nil. */
    public static String text(@Nullable Object reply) {
        return new String(bytes(reply), StandardCharsets.UTF_8);
    }

    public static long number(Object reply) {
        return (Long) reply;
    }

    public static List<?> list(Object reply) {
        return (List<?>) reply;
    }

    public static List<byte[]> byteStrings(Object reply) {
        return list(reply).stream().map(Resp::bytes).toList();
    }

    public static Map<String, String> hash(Object reply) {
        List<?> pairs = list(reply);
        Map<String, String> hash = new HashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            hash.put(text(pairs.get(i)), text(pairs.get(i + 1)));
        }
        return hash;
    }
}
