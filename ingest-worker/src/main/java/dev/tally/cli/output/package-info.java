/** Tables, CSV and JSON Lines for the terminal, progress and logs. */
@NullMarked
package dev.tally.cli.output;

import org.jspecify.annotations.NullMarked;
