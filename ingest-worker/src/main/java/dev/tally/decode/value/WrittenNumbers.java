package dev.tally.decode.value;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whole numbers as spreadsheets show them. The JDK's NumberFormat needs a locale, and takes a separator anywhere. */
final class WrittenNumbers {
    /** Groups of three, or of two as in India, and then perhaps a fraction of zeros after another mark. */
    private static final Pattern GROUPED = Pattern.compile(
            "([-+]?[1-9]\\d{0,2}([,.'\u2019\\h])(?:(?:\\d{3}\\2){0,6}|(?:\\d{2}\\2){1,8})\\d{3})(?:(?!\\2)[.,]0+)?");
    /** As likely a fraction as a thousand. */
    private static final Pattern ONE_POINT = Pattern.compile("[-+]?\\d+\\.\\d{3}");

    private static final Pattern DECIMAL_COMMA = Pattern.compile("([-+]?\\d+),00?");
    private static final Pattern SEPARATOR = Pattern.compile("[^-+\\d]");

    private WrittenNumbers() {}

    /** The number without its separators, or else the text as it is. */
    static String plain(String written) {
        String text = written.replace('\u2212', '-');
        Matcher grouped = GROUPED.matcher(text);
        if (grouped.matches() && !ONE_POINT.matcher(text).matches()) {
            return SEPARATOR.matcher(grouped.group(1)).replaceAll("");
        }
        Matcher comma = DECIMAL_COMMA.matcher(text);
        return comma.matches() ? comma.group(1) : text;
    }
}
