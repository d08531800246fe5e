/** Keeps every record of the topics in files, and reads them back. */
@NullMarked
package dev.tally.archive;

import org.jspecify.annotations.NullMarked;
