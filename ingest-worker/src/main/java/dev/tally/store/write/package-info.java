/** The transaction that adds a batch to a shard and moves its offsets. */
@NullMarked
package dev.tally.store.write;

import org.jspecify.annotations.NullMarked;
