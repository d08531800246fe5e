/** The broker, Redis and contenders as processes, and the gauges that watch them from outside. */
@NullMarked
package dev.tally.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
