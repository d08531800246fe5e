/** The commands that remove data for good. */
@NullMarked
package dev.tally.cli.removal;

import org.jspecify.annotations.NullMarked;
