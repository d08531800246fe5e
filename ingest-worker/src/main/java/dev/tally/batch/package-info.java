/** Sums increments in memory, shard by shard, and spots a producer's repeats. */
@NullMarked
package dev.tally.batch;

import org.jspecify.annotations.NullMarked;
