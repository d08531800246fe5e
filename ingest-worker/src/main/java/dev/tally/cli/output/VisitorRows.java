package dev.tally.cli.output;

import dev.tally.fault.SettingException;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.EntityCounts;
import dev.tally.query.question.DateRange;
import dev.tally.query.rows.CounterRows;
import dev.tally.query.visitors.VisitorQuestion;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Prints the answer of {@code query --visitors}. */
public final class VisitorRows {
    private VisitorRows() {}

    /** Takes no ids for the whole site. */
    public static void print(
            VisitorQuestion question, List<String> ids, FormatOption format, PrintWriter out, PrintWriter err) {
        if (!question.isEnabled()) {
            throw new SettingException(question.whyNotEnabled());
        }
        Answer answer = ids.isEmpty()
                ? question.aboutAll(Answer.CounterLimits.NONE)
                : question.about(ids, Answer.Detail.SERIES, false, Answer.CounterLimits.NONE);
        CountRows rows = new CountRows(CounterRows.ofVisitors(question.query()), format, out);
        List<EntityCounts> found = Stream.concat(answer.entities().stream(), Stream.ofNullable(answer.sum()))
                .toList();
        try (rows) {
            found.forEach(rows::add);
        }
        if (found.stream().allMatch(entity -> entity.counters().isEmpty())) {
            // The mapping may have a mistyped event.
            err.println("tally: " + SafeText.forTerminal(question.describeCurrentRules()));
        }
        if (question.widened()) {
            DateRange range = question.query().timeline().range();
            err.println("tally: widened to whole months, " + range + ", since these visitors are kept by month");
        }
        rows.explain(question.source(), answer.coverage(), question.incompleteRanges(answer, Instant.now()), err);
    }
}
