/** Key names, and the text and byte formats of what a shard holds. */
@NullMarked
package dev.tally.store.format;

import org.jspecify.annotations.NullMarked;
