/** Turns a record's bytes into increments by a mapping, reading only the mapped fields. */
@NullMarked
package dev.tally.decode;

import org.jspecify.annotations.NullMarked;
