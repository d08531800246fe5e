/** Workers that have caught up: what they cost Redis, and how soon a count can be read. */
@NullMarked
package dev.tally.benchmarks.steady;

import org.jspecify.annotations.NullMarked;
