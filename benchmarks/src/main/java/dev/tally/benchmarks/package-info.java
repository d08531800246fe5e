/** Tally measured beside its peers. Each subcommand of scripts/benchmark has a package. */
@NullMarked
package dev.tally.benchmarks;

import org.jspecify.annotations.NullMarked;
