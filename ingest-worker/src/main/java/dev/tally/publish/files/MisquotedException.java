package dev.tally.publish.files;

import dev.tally.fault.TallyException;

/** A CSV file cannot be read with the meaning that its quotes were given. The other meaning may fit. */
public final class MisquotedException extends TallyException {
    MisquotedException(String message) {
        super(message);
    }
}
