package dev.tally.cli.output;

import org.jspecify.annotations.Nullable;

/** Prints rows in bounded memory. Closing finishes them and leaves the output open. */
public interface Rows extends AutoCloseable {
    /** One cell for each column: a number, a boolean, null, or anything else as its text. */
    void add(@Nullable Object... cells);

    @Override
    void close();
}
