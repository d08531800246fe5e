/** Compiles a mapping's CEL expressions, and evaluates them on a record's cells. */
@NullMarked
package dev.tally.decode.expression;

import org.jspecify.annotations.NullMarked;
