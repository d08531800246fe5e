package dev.tally.decode.expression.function;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parts of a URL as logs have it. java.net.URI refuses many of those, for a space, a | or a stray %. */
record Url(String scheme, String host, String path, String query, String fragment) {
    /** Without a scheme, a leading // is a sloppy path, and only a name with a dot is a host. */
    private static final Pattern PARTS = Pattern.compile(
            "(?s)(?:([a-zA-Z][a-zA-Z0-9+.-]*+)://([^/?#]*+)|(?=[^/?#.]++\\.[^/?#.])([^/?#]*+))?([^?#]*+)(?:\\?([^#]*+))?(?:#(.*+))?");

    static Url of(String text) {
        Matcher parts = PARTS.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalStateException("every text matches");
        }
        String authority = group(parts, 2) + group(parts, 3);
        String path = authority.isEmpty() || !parts.group(4).isEmpty() ? parts.group(4) : "/";
        return new Url(
                group(parts, 1).toLowerCase(Locale.ROOT), host(authority), path, group(parts, 5), group(parts, 6));
    }

    private static String group(Matcher parts, int number) {
        return Objects.requireNonNullElse(parts.group(number), "");
    }

    private static String host(String authority) {
        String host = authority.substring(authority.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
        int port = host.indexOf(':', host.indexOf(']') + 1);
        host = port < 0 ? host : host.substring(0, port);
        return host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
    }

    /** Decoded, and without empty segments, . and .., parameters such as ;jsessionid, or a slash at the end. */
    String tidyPath() {
        Deque<String> segments = new ArrayDeque<>();
        for (String written : path.split("/", -1)) {
            String segment = decode(written.split(";", 2)[0].replace("+", "%2B"), written)
                    .replace("/", "%2F");
            if (segment.equals("..")) {
                segments.pollLast();
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return path.isEmpty() ? "" : "/" + String.join("/", segments);
    }

    /** The first of this name, decoded. */
    @Nullable
    String parameter(String name) {
        for (String pair : query.split("&", -1)) {
            String[] sides = pair.split("=", 2);
            if (sides.length == 2 && decode(sides[0], sides[0]).equals(name)) {
                return decode(sides[1], sides[1]);
            }
        }
        return null;
    }

    /** Escapes that are broken, or are not UTF-8, stay as written, so that different values stay different. */
    private static String decode(String escaped, String written) {
        try {
            String decoded = URLDecoder.decode(escaped, StandardCharsets.UTF_8);
            return decoded.indexOf('\uFFFD') < 0 ? decoded : written;
        } catch (IllegalArgumentException e) {
            return written;
        }
    }
}
