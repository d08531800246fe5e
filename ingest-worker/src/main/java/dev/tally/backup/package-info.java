/** Copies a store to a place, and back. */
@NullMarked
package dev.tally.backup;

import org.jspecify.annotations.NullMarked;
