/** Writer schemas, from files and from a schema registry. */
@NullMarked
package dev.tally.decode.schema;

import org.jspecify.annotations.NullMarked;
