package dev.tally.decode.expression.function;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the registrable part of a host. The list is a frozen copy and no library's, because a recount must agree with
 * the first count. A newer list needs a new {@link MappingVersion}, with this one kept for the records before.
 */
final class PublicSuffixes {
    private static final Pattern IP_ADDRESS = Pattern.compile("\\[.*|[\\d.]+");
    private static final int MAX_HOST_CHARS = 253;
    private static final Set<String> RULES = read("public-suffixes-2.txt");

    private PublicSuffixes() {}

    private static Set<String> read(String resource) {
        try (InputStream in = Objects.requireNonNull(PublicSuffixes.class.getResourceAsStream(resource))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("//"))
                    .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A host that has none, such as an IP address or a bare suffix, is given back whole. */
    static String registrablePart(String host) {
        if (host.length() > MAX_HOST_CHARS || IP_ADDRESS.matcher(host).matches()) {
            return host;
        }
        // The longest suffix comes first, and wins.
        int previous = 0;
        for (int start = 0; ; ) {
            String suffix = host.substring(start);
            int dot = host.indexOf('.', start);
            if (RULES.contains("!" + suffix)) {
                return suffix;
            }
            if (dot < 0 || RULES.contains(suffix) || RULES.contains("*" + host.substring(dot))) {
                return host.substring(previous);
            }
            previous = start;
            start = dot + 1;
        }
    }
}
