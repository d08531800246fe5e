/** Reads a partition's records into a micro-batch. */
@NullMarked
package dev.tally.ingest.read;

import org.jspecify.annotations.NullMarked;
