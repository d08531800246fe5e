/** Tally's own event, for a Java site to build and publish. */
@NullMarked
package dev.tally.schemas;

import org.jspecify.annotations.NullMarked;
