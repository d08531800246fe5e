/** The poll loop: read, flush, commit, resume. It owns no thread, clock or socket. */
@NullMarked
package dev.tally.ingest.loop;

import org.jspecify.annotations.NullMarked;
