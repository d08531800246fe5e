/** Writes a micro-batch to the shards, and schedules sealing and retention around it. */
@NullMarked
package dev.tally.ingest.flush;

import org.jspecify.annotations.NullMarked;
