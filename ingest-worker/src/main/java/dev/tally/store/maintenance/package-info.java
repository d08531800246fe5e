/** Retention, and repairs of shards that have lost keys. */
@NullMarked
package dev.tally.store.maintenance;

import org.jspecify.annotations.NullMarked;
