/** A worker's own place in its consumer group. */
@NullMarked
package dev.tally.metrics.member;

import org.jspecify.annotations.NullMarked;
