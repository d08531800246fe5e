package dev.tally.http.server;

import java.util.Set;

/**
 * What a scoped token may ask of one route. Besides, it must name entities, and only those of its scope and kind.
 *
 * @param allowed any other parameter is refused
 * @param required those without which the answer would reach past the entities
 * @param explained those whose errors tell nothing of the store, and so keep their text
 */
public record ScopeRule(Set<String> allowed, Set<String> required, Set<String> explained) {}
