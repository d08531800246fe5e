/** One class for each command. */
@NullMarked
package dev.tally.cli.command;

import org.jspecify.annotations.NullMarked;
