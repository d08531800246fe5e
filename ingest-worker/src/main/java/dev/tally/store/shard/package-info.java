/** Finds a store's shards, runs scripts on them and reads their state. */
@NullMarked
package dev.tally.store.shard;

import org.jspecify.annotations.NullMarked;
