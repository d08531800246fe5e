package dev.tally.decode.expression.function;

/** CEL's own implementation of a call. */
public interface LibraryFunction {
    Object call(Object... arguments);
}
