/** The store in Redis. Only this package knows its key names, byte formats and scripts. */
@NullMarked
package dev.tally.store;

import org.jspecify.annotations.NullMarked;
