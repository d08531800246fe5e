/** Brings shards and backups of earlier formats to the newest. Nothing else reads or writes what only those held. */
@NullMarked
package dev.tally.store.migrate;

import org.jspecify.annotations.NullMarked;
