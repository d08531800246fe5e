package dev.tally.mapping;

import java.util.List;
import java.util.stream.Stream;

/** An expression, and the mapping's key under which it stands. */
public record ExpressionUse(String expression, String key) {
    static Stream<ExpressionUse> among(List<ValueSource> sources, String key) {
        return sources.stream()
                .filter(source -> source.origin() == ValueSource.Origin.EXPRESSION)
                .map(source -> new ExpressionUse(source.text(), key));
    }
}
