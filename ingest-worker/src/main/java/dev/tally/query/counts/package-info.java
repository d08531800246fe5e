/** Answers questions about counts. */
@NullMarked
package dev.tally.query.counts;

import org.jspecify.annotations.NullMarked;
