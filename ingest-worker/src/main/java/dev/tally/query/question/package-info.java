/** The parts of a question: dates, granularity and split fields. */
@NullMarked
package dev.tally.query.question;

import org.jspecify.annotations.NullMarked;
