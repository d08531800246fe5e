/** Records erasures in the shards, and removes what they cover. */
@NullMarked
package dev.tally.store.erase;

import org.jspecify.annotations.NullMarked;
