/** Reads the archive and Kafka as one log, to rebuild a store or to check it. */
@NullMarked
package dev.tally.recount;

import org.jspecify.annotations.NullMarked;
