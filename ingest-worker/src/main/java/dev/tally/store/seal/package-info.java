/** Packs the live counts of finished periods into months. */
@NullMarked
package dev.tally.store.seal;

import org.jspecify.annotations.NullMarked;
