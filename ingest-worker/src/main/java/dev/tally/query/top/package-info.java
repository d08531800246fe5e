/** Top lists. */
@NullMarked
package dev.tally.query.top;

import org.jspecify.annotations.NullMarked;
