package dev.tally.decode.expression.function;

import dev.tally.decode.value.Decimals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CEL's operators, made to take a number written as text, and a whole number beside a fraction. */
public final class Operators {
    /** What {@code +} is known to be for, from its operands' types or from where it stands. */
    public enum Sum {
        TEXT,
        NUMBER,
        UNKNOWN
    }

    private Operators() {}

    /** Null if the function is not one of these operators. */
    public static @Nullable Operation of(String function, Sum sum, LibraryFunction library) {
        return switch (function) {
            case "_==_" -> args -> areEqual(args.get(0), args.get(1));
            case "_!=_" -> args -> !areEqual(args.get(0), args.get(1));
            case "_<_", "_<=_", "_>_", "_>=_" -> args -> compare(args, library);
            case "_+_" -> args -> add(args, sum, library);
            case "_-_", "_*_", "_/_", "_%_" -> args -> calculate(function, args, library);
            case "-_" -> args -> library.call(args.number(0));
            case "!_" -> args -> !args.truth(0);
            case "@in" -> Operators::contains;
            default -> null;
        };
    }

    static boolean areEqual(Object left, Object right) {
        if (Values.isMissing(left) || Values.isMissing(right)) {
            return Values.isMissing(left) && Values.isMissing(right);
        }
        if (left instanceof Boolean || right instanceof Boolean) {
            return Objects.equals(Values.truthOrNull(left), Values.truthOrNull(right));
        }
        if (left instanceof Number || right instanceof Number) {
            Number first = Values.numberOrNull(left);
            Number second = Values.numberOrNull(right);
            return first != null
                    && second != null
                    && ((first instanceof Long && second instanceof Long)
                            ? first.longValue() == second.longValue()
                            : first.doubleValue() == second.doubleValue());
        }
        if (left instanceof Instant || right instanceof Instant) {
            return Objects.equals(Values.instantOrNull(left), Values.instantOrNull(right));
        }
        if (left instanceof Optional<?> first && right instanceof Optional<?> second) {
            return areEqual(first.stream().toList(), second.stream().toList());
        }
        if (left instanceof List<?> first && right instanceof List<?> second) {
            return first.size() == second.size()
                    && IntStream.range(0, first.size()).allMatch(i -> areEqual(first.get(i), second.get(i)));
        }
        return left.equals(right);
    }

    private static Object compare(Arguments args, LibraryFunction library) {
        Object left = args.present(0);
        Object right = args.present(1);
        if (left instanceof Instant || right instanceof Instant) {
            return library.call(
                    args.require(Values.instantOrNull(left), 0, "a time"),
                    args.require(Values.instantOrNull(right), 1, "a time"));
        }
        if (left instanceof Number || right instanceof Number || areNumbers(left, right)) {
            return library.call(args.number(0), args.number(1));
        }
        return library.call(left, right);
    }

    private static boolean areNumbers(Object left, Object right) {
        return Values.numberOrNull(left) != null && Values.numberOrNull(right) != null;
    }

    private static Object add(Arguments args, Sum sum, LibraryFunction library) {
        if (args.get(0) instanceof List || args.get(1) instanceof List) {
            return Stream.concat(args.list(0).stream(), args.list(1).stream()).toList();
        }
        Object left = args.present(0);
        Object right = args.present(1);
        if (sum == Sum.NUMBER
                || (sum == Sum.UNKNOWN && areNumbers(left, right))
                || Values.textOrNull(left) == null
                || Values.textOrNull(right) == null) {
            return calculate("_+_", args, library);
        }
        return args.text(0) + args.text(1);
    }

    private static Object calculate(String operator, Arguments args, LibraryFunction library) {
        if (!isNumberOrText(args.present(0)) || !isNumberOrText(args.present(1))) {
            return library.call(args.get(0), args.get(1));
        }
        Number left = args.number(0);
        Number right = args.number(1);
        if (!(left instanceof Double) && !(right instanceof Double)) {
            return library.call(left, right);
        }
        // In decimal, so that 19.99 * 100 is 1999.
        BigDecimal first = decimal(left);
        BigDecimal second = decimal(right);
        if (second.signum() == 0 && (operator.equals("_/_") || operator.equals("_%_"))) {
            throw args.failure(1, "is zero, and cannot divide");
        }
        BigDecimal result = switch (operator) {
            case "_+_" -> first.add(second, MathContext.DECIMAL128);
            case "_-_" -> first.subtract(second, MathContext.DECIMAL128);
            case "_*_" -> first.multiply(second);
            case "_/_" -> first.divide(second, MathContext.DECIMAL128);
            default -> first.remainder(second);
        };
        return Double.parseDouble(result.toString());
    }

    private static boolean isNumberOrText(Object value) {
        return value instanceof Number || value instanceof String;
    }

    private static BigDecimal decimal(Number number) {
        if (!Double.isFinite(number.doubleValue())) {
            throw new ExpressionFailure("it calculates with " + number);
        }
        return number instanceof Double fraction ? Decimals.of(fraction) : new BigDecimal(number.toString());
    }

    private static Object contains(Arguments args) {
        if (args.get(1) instanceof Map<?, ?> map) {
            return !Values.isMissing(Members.find(map, args.get(0)));
        }
        return args.list(1).stream().anyMatch(item -> areEqual(args.get(0), item));
    }
}
