package dev.tally.store.format;

/**
 * How many calendar months of counts, of visitors and of breakdowns are kept, the current one included. Breakdowns also go
 * when the counts do.
 */
public record RetentionMonths(int counts, int visitors, int breakdowns) {
    public static final String FIELD = "retention";
    public static final int UNLIMITED = Integer.MAX_VALUE;
    /** What holds for a shard that has recorded none. */
    public static final RetentionMonths NONE = new RetentionMonths(UNLIMITED, UNLIMITED);

    private static final String BREAKDOWNS = "breakdowns=";

    public RetentionMonths(int counts, int visitors) {
        this(counts, visitors, UNLIMITED);
    }

    /** Further words are ignored. */
    public static RetentionMonths parse(String text) {
        if (text.isEmpty()) {
            return NONE;
        }
        String[] words = text.split(" ", -1);
        boolean limitsBreakdowns = words.length > 2 && words[2].startsWith(BREAKDOWNS);
        return new RetentionMonths(
                months(words[0]),
                months(words[1]),
                limitsBreakdowns ? months(words[2].substring(BREAKDOWNS.length())) : UNLIMITED);
    }

    private static int months(String word) {
        return word.equals("-") ? UNLIMITED : Integer.parseInt(word);
    }

    public String text() {
        return equals(NONE)
                ? ""
                : word(counts) + " " + word(visitors) + (breakdowns == UNLIMITED ? "" : " " + BREAKDOWNS + breakdowns);
    }

    private static String word(int months) {
        return months == UNLIMITED ? "-" : String.valueOf(months);
    }

    /** The longer for each of the three. */
    public RetentionMonths orLonger(RetentionMonths other) {
        return new RetentionMonths(
                Math.max(counts, other.counts),
                Math.max(visitors, other.visitors),
                Math.max(breakdowns, other.breakdowns));
    }

    public boolean keepsLessThan(RetentionMonths other) {
        return counts < other.counts || visitors < other.visitors || breakdowns < other.breakdowns;
    }

    /** As it follows "keeps" in a sentence. */
    public String describe() {
        return describe(counts, "counts") + (breakdowns == UNLIMITED ? "" : ", " + describe(breakdowns, "breakdowns"))
                + " and " + describe(visitors, "visitors");
    }

    private static String describe(int months, String what) {
        return months == UNLIMITED ? "all " + what : months + (months == 1 ? " month of " : " months of ") + what;
    }
}
