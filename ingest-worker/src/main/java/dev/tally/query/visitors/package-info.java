/** Answers questions about unique visitors. */
@NullMarked
package dev.tally.query.visitors;

import org.jspecify.annotations.NullMarked;
