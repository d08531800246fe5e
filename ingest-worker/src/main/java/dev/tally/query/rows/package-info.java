/** Answers as rows of CSV or JSON Lines, the same for commands and HTTP. */
@NullMarked
package dev.tally.query.rows;

import org.jspecify.annotations.NullMarked;
