/** The other ways to do Tally's job, each run as a JVM of its own. */
@NullMarked
package dev.tally.benchmarks.peer;

import org.jspecify.annotations.NullMarked;
