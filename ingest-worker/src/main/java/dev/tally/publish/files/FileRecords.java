package dev.tally.publish.files;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of a file, read one at a time. */
interface FileRecords {
    /** Null at the end. */
    @Nullable
    FileRecord next() throws IOException;
}
