/** The commands, as thin layers over the other packages. */
@NullMarked
package dev.tally.cli;

import org.jspecify.annotations.NullMarked;
