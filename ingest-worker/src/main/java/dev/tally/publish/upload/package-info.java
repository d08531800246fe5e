/** Checks a file and sends it to a topic. */
@NullMarked
package dev.tally.publish.upload;

import org.jspecify.annotations.NullMarked;
