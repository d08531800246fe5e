package dev.tally.decode.expression.function;

/** Why an expression has no value for a record. It is unchecked so as to pass through CEL, and has no stack trace. */
public final class ExpressionFailure extends RuntimeException {
    public ExpressionFailure(String cause) {
        super(cause, null, false, false);
    }
}
