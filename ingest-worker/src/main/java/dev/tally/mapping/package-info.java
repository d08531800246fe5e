/** Everything that decides what a record counts, as immutable values with a stored text form. */
@NullMarked
package dev.tally.mapping;

import org.jspecify.annotations.NullMarked;
