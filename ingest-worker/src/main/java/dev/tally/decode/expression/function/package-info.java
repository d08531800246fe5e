/** What the operators and functions of an expression do. */
@NullMarked
package dev.tally.decode.expression.function;

import org.jspecify.annotations.NullMarked;
