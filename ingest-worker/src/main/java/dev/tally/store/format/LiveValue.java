package dev.tally.store.format;

import java.math.BigInteger;
import java.util.Arrays;

/** A live counter's text. It may exceed 64 bits, and is then taken as several addends. */
public final class LiveValue {
    /** As in {@code live-counters.lua}. It bounds the addends, at about a million. */
    private static final int MAX_DIGITS = 25;

    private static final int DIGITS_OF_ANY_LONG = 18;

    private LiveValue() {}

    /** Throws {@link NumberFormatException} if it is no count. */
    public static long[] addends(String text) {
        if (text.length() <= DIGITS_OF_ANY_LONG) {
            return new long[] {Long.parseLong(text)};
        } else if (text.length() > MAX_DIGITS + (text.startsWith("-") ? 1 : 0)) {
            throw new NumberFormatException("over " + MAX_DIGITS + " digits");
        }
        BigInteger[] fullAndRest = new BigInteger(text).divideAndRemainder(BigInteger.valueOf(Long.MAX_VALUE));
        long[] addends = new long[fullAndRest[0].abs().intValueExact() + 1];
        Arrays.fill(addends, fullAndRest[0].signum() * Long.MAX_VALUE);
        addends[0] = fullAndRest[1].longValueExact();
        return addends;
    }
}
