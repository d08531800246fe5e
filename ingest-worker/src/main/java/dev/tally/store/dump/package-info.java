/** Copies a shard for a backup, and installs such a copy. */
@NullMarked
package dev.tally.store.dump;

import org.jspecify.annotations.NullMarked;
