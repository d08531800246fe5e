package dev.tally.ingest;

import dev.tally.batch.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that is flushed or dropped together: the sums, the dead letters, and what became of each new record. */
final class MicroBatch {
    private static final int MAX_LETTERS = 10_000;
    private static final int MAX_LETTER_BYTES = 8 << 20;

    final Batch sums;
    final List<DeadLetters.Letter> letters = new ArrayList<>();
    /** Counted records that retention may expire, by their newest period. */
    final Map<Integer, Long> oldRecords = new HashMap<>();

    /** Those that turn out to be expired are among the counted. */
    long counted;

    long filtered;
    long duplicates;
    long events;
    private long letterBytes;

    MicroBatch(Batch sums) {
        this.sums = sums;
    }

    void note(Outcome outcome) {
        switch (outcome) {
            case COUNTED, EXPIRED -> counted++;
            case FILTERED -> filtered++;
            case DUPLICATE -> duplicates++;
        }
    }

    void reject(DeadLetters.Letter letter) {
        letters.add(letter);
        letterBytes += letter.bytes();
    }

    boolean isFull() {
        return sums.isFull() || letterBytes >= MAX_LETTER_BYTES || letters.size() >= MAX_LETTERS;
    }

    void clear() {
        sums.clear();
        letters.clear();
        oldRecords.clear();
        counted = 0;
        filtered = 0;
        duplicates = 0;
        events = 0;
        letterBytes = 0;
    }
}
