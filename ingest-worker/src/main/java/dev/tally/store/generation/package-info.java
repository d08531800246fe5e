/** Builds a store's next generation beside the live one, and switches to it. */
@NullMarked
package dev.tally.store.generation;

import org.jspecify.annotations.NullMarked;
