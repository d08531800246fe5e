package dev.tally.decode.expression.function;

import dev.cel.common.values.CelByteString;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** Counts the steps of one evaluation. The count depends on the inputs alone, so a recount fails the same records. */
public final class CostLimit {
    public static final long STEPS = 1_000_000;

    private static final int CHARS_A_STEP = 16;

    private long spent;

    public void reset() {
        spent = 0;
    }

    public void charge(long steps) {
        spent += steps;
        if (spent > STEPS) {
            throw new ExpressionFailure("it takes over " + STEPS + " steps");
        }
    }

    void chargeChars(long chars) {
        charge(chars / CHARS_A_STEP);
    }

    /** Charges for the whole value, as CEL walks through each list and map that a function gives it. */
    public Object chargeFor(Object value) {
        charge(1);
        if (value instanceof String text) {
            chargeChars(text.length());
        } else if (value instanceof CelByteString bytes) {
            chargeChars(bytes.size());
        } else if (value instanceof Collection<?> items) {
            items.forEach(this::chargeFor);
        } else if (value instanceof Map<?, ?> members) {
            chargeFor(members.keySet());
            chargeFor(members.values());
        } else if (value instanceof Optional<?> optional) {
            optional.ifPresent(this::chargeFor);
        }
        return value;
    }
}
