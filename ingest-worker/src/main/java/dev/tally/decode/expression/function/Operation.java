package dev.tally.decode.expression.function;

/** What one call in an expression does. */
public interface Operation {
    /** Throws {@link ExpressionFailure} if it has no result for these arguments */
    Object apply(Arguments arguments);
}
