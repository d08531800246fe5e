/** How fast each contender works off a backlog, and at what cost. */
@NullMarked
package dev.tally.benchmarks.drain;

import org.jspecify.annotations.NullMarked;
