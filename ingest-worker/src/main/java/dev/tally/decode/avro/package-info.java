/** Reads Avro bodies in place. */
@NullMarked
package dev.tally.decode.avro;

import org.jspecify.annotations.NullMarked;
