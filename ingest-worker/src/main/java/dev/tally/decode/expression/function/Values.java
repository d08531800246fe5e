package dev.tally.decode.expression.function;

import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.Decimals;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a value as the type that an operation needs. CSV has only text, and producers quote numbers or not as they
 * like, so "404" and 404 must mean the same.
 */
public final class Values {
    public static final Object MISSING = NullValue.NULL_VALUE;

    private static final Set<String> TRUE = Set.of("true", "1", "t", "y", "yes");
    private static final Set<String> FALSE = Set.of("false", "0", "f", "n", "no");
    private static final int SHOWN_CHARS = 60;

    private Values() {}

    /** Null and empty text count as missing, as they do for a path. */
    public static boolean isMissing(@Nullable Object value) {
        return value == null || value instanceof NullValue || "".equals(value);
    }

    public static Optional<?> optional(@Nullable Object value) {
        return value instanceof Optional<?> already
                ? already
                : isMissing(value) ? Optional.empty() : Optional.ofNullable(value);
    }

    /** A Long if it is whole and fits, else a Double; null if the value is no number. */
    static @Nullable Number numberOrNull(Object value) {
        if (value instanceof Number number) {
            return number;
        }
        BigDecimal written = value instanceof String text ? Decimals.parse(text) : null;
        return written == null ? null : number(written);
    }

    static Number number(BigDecimal exact) {
        if (exact.stripTrailingZeros().scale() <= 0 && exact.toBigInteger().bitLength() < Long.SIZE) {
            return exact.longValue();
        }
        return Double.parseDouble(exact.toString());
    }

    static @Nullable String textOrNull(Object value) {
        if (value instanceof Double number) {
            return Double.isFinite(number) ? Decimals.of(number).toPlainString() : number.toString();
        }
        boolean plain = value instanceof String
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Instant;
        return plain ? value.toString() : null;
    }

    static @Nullable Boolean truthOrNull(Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        String text = textOrNull(value);
        String word = text == null ? "" : text.toLowerCase(Locale.ROOT);
        return TRUE.contains(word) ? Boolean.TRUE : FALSE.contains(word) ? Boolean.FALSE : null;
    }

    static @Nullable Instant instantOrNull(Object value) {
        try {
            return value instanceof Instant instant
                    ? instant
                    : value instanceof String text ? OffsetDateTime.parse(text).toInstant() : null;
        } catch (DateTimeException e) {
            return null;
        }
    }

    /** As a message shows it. */
    static String show(Object value) {
        if (value instanceof String text) {
            return '"' + RejectionMessages.shorten(text, SHOWN_CHARS) + '"';
        }
        if (value instanceof Collection) {
            return "a list";
        }
        if (value instanceof Map) {
            return "an object";
        }
        if (value instanceof Optional) {
            return "an optional";
        }
        return value instanceof CelByteString ? "bytes that may not be UTF-8" : value.toString();
    }
}
