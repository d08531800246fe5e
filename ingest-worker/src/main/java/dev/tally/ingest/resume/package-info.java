/** The one recovery path: reads where the shards stand, and checks that against the log. */
@NullMarked
package dev.tally.ingest.resume;

import org.jspecify.annotations.NullMarked;
