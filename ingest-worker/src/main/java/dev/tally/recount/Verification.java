package dev.tally.recount;

import dev.tally.query.question.DateRange;
import dev.tally.query.question.Timeline;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a {@link Verifier} found.
 *
 * @param days those that it recounted
 * @param timeline labels the differences' periods
 * @param knownCauses what the store has on record that makes a recount differ
 */
public record Verification(
        DateRange days,
        Timeline timeline,
        Verifier.Result<CounterDifference> counters,
        Verifier.Result<SketchDifference> sketches,
        List<String> knownCauses) {
    public boolean differs() {
        return counters.differing() > 0 || sketches.differing() > 0;
    }

    /** The outcome in words: one line if anything differs, else one for counters and one for any sketches. */
    public String summary() {
        if (differs()) {
            return Stream.of(counters.differing() > 0 ? counterSummary() : "", sketchSummary())
                    .filter(part -> !part.isEmpty())
                    .collect(Collectors.joining("; "));
        }
        return "Every counter of " + counters.compared() + (counters.compared() == 1 ? " entity" : " entities")
                + " is right " + describeDays() + "."
                + (sketches.compared() > 0
                        ? System.lineSeparator() + "So is every sketch of visitors: " + sketches.compared() + " in all."
                        : "");
    }

    private String counterSummary() {
        int listed = counters.differences().size();
        if (listed == 0) {
            return "counters differed at the first reading, but not at the second: run it again";
        }
        return counters.differing() > Verifier.MAX_LISTED
                ? counters.differing() + " entities or totals differ " + describeDays() + ", of which "
                        + Verifier.MAX_LISTED + " are listed"
                : listed + (listed == 1 ? " counter differs " : " counters differ ") + describeDays();
    }

    private String sketchSummary() {
        long differing = sketches.differing();
        return differing == 0
                ? ""
                : differing
                        + (differing == 1 ? " sketch of visitors differs" : " sketches of visitors differ")
                        + (differing > Verifier.MAX_LISTED ? ", of which " + Verifier.MAX_LISTED + " are listed" : "");
    }

    private String describeDays() {
        if (days.equals(DateRange.ALL)) {
            return "in all of history";
        }
        if (days.to().equals(DateRange.ALL.to())) {
            return "from " + days.from() + " on";
        }
        return (days.from().equals(DateRange.ALL.from()) ? "up" : "from " + days.from()) + " to " + days.to();
    }
}
