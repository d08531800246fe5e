package dev.tally.publish;

import dev.tally.fault.TallyException;

/** A CSV file cannot be read with the meaning that its quotes were given. The other meaning may fit. */
final class MisquotedException extends TallyException {
    MisquotedException(String message) {
        super(message);
    }
}
