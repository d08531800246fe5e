/** Says what records would count, and writes nothing. */
@NullMarked
package dev.tally.publish.preview;

import org.jspecify.annotations.NullMarked;
