package dev.tally.store.format;

/** How many calendar months of counts and of visitors are kept, the current one included. */
public record RetentionMonths(int counts, int visitors) {
    public static final String FIELD = "retention";
    public static final int UNLIMITED = Integer.MAX_VALUE;
    /** What holds for a shard that has recorded none. */
    public static final RetentionMonths NONE = new RetentionMonths(UNLIMITED, UNLIMITED);

    /** Words after the first two are ignored. */
    public static RetentionMonths parse(String text) {
        if (text.isEmpty()) {
            return NONE;
        }
        String[] words = text.split(" ", -1);
        return new RetentionMonths(months(words[0]), months(words[1]));
    }

    private static int months(String word) {
        return word.equals("-") ? UNLIMITED : Integer.parseInt(word);
    }

    public String text() {
        return equals(NONE) ? "" : word(counts) + " " + word(visitors);
    }

    private static String word(int months) {
        return months == UNLIMITED ? "-" : String.valueOf(months);
    }

    /** The longer for each of the two. */
    public RetentionMonths orLonger(RetentionMonths other) {
        return new RetentionMonths(Math.max(counts, other.counts), Math.max(visitors, other.visitors));
    }

    public boolean keepsLessThan(RetentionMonths other) {
        return counts < other.counts || visitors < other.visitors;
    }

    /** As it follows "keeps" in a sentence. */
    public String describe() {
        return describe(counts, "counts") + " and " + describe(visitors, "visitors");
    }

    private static String describe(int months, String what) {
        return months == UNLIMITED ? "all " + what : months + (months == 1 ? " month of " : " months of ") + what;
    }
}
