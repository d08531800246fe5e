/** Takes a field's value as an id, a name, a count or a time. */
@NullMarked
package dev.tally.decode.value;

import org.jspecify.annotations.NullMarked;
