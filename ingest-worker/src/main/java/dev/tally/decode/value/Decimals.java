package dev.tally.decode.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tally.decode.field.Cells;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers that have decimals, and scales a count to a whole number. */
public final class Decimals {
    /** No whole number of at most 64 bits can be told from the cell. */
    static final long INVALID = Long.MIN_VALUE;

    private static final Pattern PLAIN =
            Pattern.compile("[-+]?(\\d{1,40}(\\.\\d{1,40})?|\\.\\d{1,40})([eE][-+]?\\d{1,2})?");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?\\d{1,40},\\d{1,40}");
    private static final Pattern GROUPED = Pattern.compile(
            "([-+]?[1-9]\\d{0,2}([,.'\u2019\\h])(?:(?:\\d{3}\\2){0,6}|(?:\\d{2}\\2){1,8})\\d{3})(?:(?!\\2)[.,](\\d{1,40}))?");
    /** The comma may mark thousands or decimals. */
    private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9]\\d{0,2},\\d{3}");
    /** Up to here, a double is off by far less than the margin that {@link #scaled} leaves around a half. */
    private static final double SAFE_PRODUCT = 1e12;

    private static final int SAFE_CHARS = 15;

    private Decimals() {}

    /** The shortest decimal that reads back as this finite double. The JDK's own differs between its versions. */
    public static BigDecimal of(double number) {
        return new BigDecimal(NumberOutput.toString(number, true)).stripTrailingZeros();
    }

    /** Times ten to the power of {@code scale}, rounded half to even. */
    static long scaled(Cells cells, int cell, int scale) {
        double product = approximate(cells, cell) * Math.pow(10, scale);
        if (Math.abs(product) < SAFE_PRODUCT && Math.abs(product - Math.rint(product)) < 0.49) {
            return (long) Math.rint(product);
        }
        BigDecimal exact = exact(cells, cell);
        if (exact == null) {
            return INVALID;
        }
        BigDecimal rounded = exact.scaleByPowerOfTen(scale).setScale(0, RoundingMode.HALF_EVEN);
        return rounded.toBigInteger().bitLength() < Long.SIZE ? rounded.longValue() : INVALID;
    }

    /** Makes no object. NaN for anything but a number, or a short text of digits and a point. */
    private static double approximate(Cells cells, int cell) {
        if (cells.type(cell) != Cells.TEXT) {
            return cells.type(cell) == Cells.WHOLE
                    ? (double) cells.value(cell)
                    : cells.type(cell) == Cells.FRACTION ? cells.fraction(cell) : Double.NaN;
        }
        int start = Cells.start(cells.value(cell));
        int end = start + Cells.length(cells.value(cell));
        int point = start;
        while (point < end && cells.text()[point] != '.') {
            point++;
        }
        long whole = CellChecks.digits(cells.text(), start, point);
        long fraction = CellChecks.digits(cells.text(), point + 1, end);
        boolean plain = end - start <= SAFE_CHARS && point != end - 1 && whole >= 0 && fraction >= 0;
        return plain ? whole + fraction / Math.pow(10, end - point - 1) : Double.NaN;
    }

    private static @Nullable BigDecimal exact(Cells cells, int cell) {
        return switch (cells.type(cell)) {
            case Cells.WHOLE -> BigDecimal.valueOf(cells.value(cell));
            case Cells.FRACTION -> Double.isFinite(cells.fraction(cell)) ? of(cells.fraction(cell)) : null;
            case Cells.TEXT -> parse(cells.string(cell));
            default -> null;
        };
    }

    /** Null unless the text is clearly a number. It may have a decimal comma, or separators between its thousands. */
    public static @Nullable BigDecimal parse(String written) {
        String text = written.strip().replace('\u2212', '-');
        if (PLAIN.matcher(text).matches()
                || (DECIMAL_COMMA.matcher(text).matches()
                        && !AMBIGUOUS.matcher(text).matches())) {
            BigDecimal number = new BigDecimal(text.replace(',', '.'));
            // A spreadsheet's 1.2E+07 has lost its last digits.
            return number.scale() < 0 ? null : number;
        }
        var grouped = GROUPED.matcher(text);
        if (!grouped.matches() || AMBIGUOUS.matcher(text).matches()) {
            return null;
        }
        return new BigDecimal(grouped.group(1).replace(grouped.group(2), "") + "."
                + Objects.requireNonNullElse(grouped.group(3), "0"));
    }
}
