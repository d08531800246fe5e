package dev.tally.query.counts;

import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.util.List;

/** A query about one measure: counts or visitors. */
public interface Question {
    CounterSource source();

    Query query();

    /** Takes distinct ids. */
    Answer about(List<String> ids, Answer.Detail detail, boolean summed, Answer.Room room);

    Answer aboutAll(Answer.Room room);

    /** Empty if the answer is complete. */
    default List<IncompleteRange> shortfalls(Answer answer, Instant now) {
        return IncompleteRange.find(answer.coverage(), query().whole(), now);
    }

    record OfCounts(CounterSource source, Query query) implements Question {
        @Override
        public Answer about(List<String> ids, Answer.Detail detail, boolean summed, Answer.Room room) {
            return Answer.about(source, query, ids, detail, summed, room);
        }

        @Override
        public Answer aboutAll(Answer.Room room) {
            return Answer.aboutAll(source, query, room);
        }
    }
}
