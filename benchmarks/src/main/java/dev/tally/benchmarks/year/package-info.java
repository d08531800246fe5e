/** A year of counts at rest: the memory that it takes and how fast it is read. */
@NullMarked
package dev.tally.benchmarks.year;

import org.jspecify.annotations.NullMarked;
