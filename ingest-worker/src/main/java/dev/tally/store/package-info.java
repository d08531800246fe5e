/** The counters in Redis. Readers start at {@link dev.tally.store.StoreReader}. */
@NullMarked
package dev.tally.store;

import org.jspecify.annotations.NullMarked;
