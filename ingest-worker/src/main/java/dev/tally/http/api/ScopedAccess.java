package dev.tally.http.api;

import dev.tally.http.server.ScopeRule;
import dev.tally.http.server.ScopedCaller;
import dev.tally.query.counts.IncompleteRange;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;

/** What the query API opens to scoped tokens. A new parameter is closed to them until it is listed here. */
final class ScopedAccess {
    private static final Set<String> EXPLAINED = Set.of(
            "entity",
            "from",
            "to",
            "last",
            "step",
            "zone",
            "compare",
            "compare-to",
            "partial",
            "sum",
            "merge-events",
            "detail",
            "format",
            "complete",
            "limit",
            "offset",
            "wait",
            "trending");
    /** Errors about these name what the store has. */
    private static final Set<String> UNEXPLAINED = Set.of("kind", "event", "where", "by");

    private static final Set<String> ALLOWED =
            Stream.concat(EXPLAINED.stream(), UNEXPLAINED.stream()).collect(Collectors.toUnmodifiableSet());

    static final ScopeRule COUNTS = new ScopeRule(ALLOWED, Set.of(), EXPLAINED);
    /** Only the leading values of an entity's own field. */
    static final ScopeRule TOP = new ScopeRule(ALLOWED, Set.of("by"), EXPLAINED);

    private ScopedAccess() {}

    /** Whether the caller may hear which events the store has never seen. */
    static boolean readsAll(Request request) {
        return ScopedCaller.of(request) == null;
    }

    /** A scoped token gets the reason and the dates. The usual message can name topics, events and split values. */
    static List<IncompleteRange> shown(Request request, List<IncompleteRange> ranges) {
        return readsAll(request)
                ? ranges
                : ranges.stream()
                        .map(range -> new IncompleteRange(
                                range.reason(),
                                range.from(),
                                range.to(),
                                "counts of this time may be incomplete",
                                range.only()))
                        .toList();
    }
}
