/** Reads JSON records. */
@NullMarked
package dev.tally.decode.json;

import org.jspecify.annotations.NullMarked;
