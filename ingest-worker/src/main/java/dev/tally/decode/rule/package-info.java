/** A mapping's counters, filters and splits, ready to run. */
@NullMarked
package dev.tally.decode.rule;

import org.jspecify.annotations.NullMarked;
