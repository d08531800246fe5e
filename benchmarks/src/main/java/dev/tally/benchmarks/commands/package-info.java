/** Every command and endpoint, each beside a plain tool that moves the same data. */
@NullMarked
package dev.tally.benchmarks.commands;

import org.jspecify.annotations.NullMarked;
