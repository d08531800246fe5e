package dev.tally.query.counts;

import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.util.List;

/** A query about one measure: counts or visitors. */
public interface Question {
    CounterSource source();

    Query query();

    /** Takes distinct ids. */
    Answer about(List<String> ids, Answer.Detail detail, boolean summed, Answer.CounterLimits limits);

    Answer aboutAll(Answer.CounterLimits limits);

    /** Empty if the answer is complete. */
    default List<IncompleteRange> incompleteRanges(Answer answer, Instant now) {
        return IncompleteRange.find(answer.coverage(), query().whole(), now);
    }

    record OfCounts(CounterSource source, Query query) implements Question {
        @Override
        public Answer about(List<String> ids, Answer.Detail detail, boolean summed, Answer.CounterLimits limits) {
            return Answer.about(source, query, ids, detail, summed, limits);
        }

        @Override
        public Answer aboutAll(Answer.CounterLimits limits) {
            return Answer.aboutAll(source, query, limits);
        }
    }
}
