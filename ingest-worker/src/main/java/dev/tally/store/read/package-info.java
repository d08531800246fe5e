/** Reads the counts and visitors of listed entities. */
@NullMarked
package dev.tally.store.read;

import org.jspecify.annotations.NullMarked;
