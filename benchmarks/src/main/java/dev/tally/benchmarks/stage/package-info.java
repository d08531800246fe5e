/** The broker, Redis and contenders as processes, and the gauges that watch them from outside. */
@NullMarked
package dev.tally.benchmarks.stage;

import org.jspecify.annotations.NullMarked;
