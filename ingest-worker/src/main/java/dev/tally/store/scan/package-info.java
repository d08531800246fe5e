/** Visits every entity of a store, in bounded memory. */
@NullMarked
package dev.tally.store.scan;

import org.jspecify.annotations.NullMarked;
