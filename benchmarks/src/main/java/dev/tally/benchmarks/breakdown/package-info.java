/** Times the ranking of one entity's values. */
@NullMarked
package dev.tally.benchmarks.breakdown;

import org.jspecify.annotations.NullMarked;
