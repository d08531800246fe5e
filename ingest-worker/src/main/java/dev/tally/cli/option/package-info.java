/** Options that several commands share. */
@NullMarked
package dev.tally.cli.option;

import org.jspecify.annotations.NullMarked;
