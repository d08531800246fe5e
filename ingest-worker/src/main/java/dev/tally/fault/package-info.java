/** The failures that reach a user as one line, without a stack trace. */
@NullMarked
package dev.tally.fault;

import org.jspecify.annotations.NullMarked;
