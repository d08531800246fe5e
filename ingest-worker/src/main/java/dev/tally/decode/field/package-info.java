/** The mapped fields of a record, whatever its format. */
@NullMarked
package dev.tally.decode.field;

import org.jspecify.annotations.NullMarked;
