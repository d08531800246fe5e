package dev.tally.http.token;

import java.util.Set;

/** What a scoped token may read: these entities of that kind. */
public record TokenScope(String kind, Set<String> entities) {
    static final String KIND_CLAIM = "kind";
    static final String ENTITIES_CLAIM = "entities";
}
