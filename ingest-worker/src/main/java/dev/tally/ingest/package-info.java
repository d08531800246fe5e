/** The exactly-once logic: read, flush, commit, resume. It owns no thread, clock or socket. */
@NullMarked
package dev.tally.ingest;

import org.jspecify.annotations.NullMarked;
