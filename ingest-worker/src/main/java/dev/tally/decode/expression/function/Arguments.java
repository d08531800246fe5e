package dev.tally.decode.expression.function;

import dev.cel.common.values.NullValue;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The values of one call, with a receiver first. One that is not of the type asked for fails, and is named. */
public final class Arguments {
    private final Object[] values;
    private final IntFunction<String> names;

    /** {@code names} gives the source text of each argument. */
    public Arguments(Object[] values, IntFunction<String> names) {
        this.values = values;
        this.names = names;
    }

    int size() {
        return values.length;
    }

    public Object get(int index) {
        return values[index];
    }

    Object present(int index) {
        return require(values[index] instanceof NullValue ? null : values[index], index, "a value");
    }

    String text(int index) {
        return require(Values.textOrNull(values[index]), index, "text");
    }

    String textOrEmpty(int index) {
        return Values.isMissing(values[index]) ? "" : text(index);
    }

    Number number(int index) {
        return require(Values.numberOrNull(values[index]), index, "a number");
    }

    long whole(int index) {
        return require(number(index) instanceof Long whole ? whole : null, index, "a whole number");
    }

    public boolean truth(int index) {
        return require(Values.truthOrNull(values[index]), index, "true or false");
    }

    /** A missing list is empty, as Protobuf cannot tell the two apart. */
    List<?> list(int index) {
        return Values.isMissing(values[index])
                ? List.of()
                : require(values[index] instanceof List<?> list ? list : null, index, "a list");
    }

    /** What a macro such as map or exists goes through. */
    public Object range(int index) {
        return values[index] instanceof Map ? values[index] : list(index);
    }

    <T> T require(@Nullable T converted, int index, String wanted) {
        if (converted == null) {
            throw values[index] instanceof NullValue
                    ? failure(index, "is missing")
                    : failure(index, "is " + Values.show(values[index]) + ", not " + wanted);
        }
        return converted;
    }

    ExpressionFailure failure(int index, String fault) {
        return new ExpressionFailure(names.apply(index) + " " + fault);
    }
}
