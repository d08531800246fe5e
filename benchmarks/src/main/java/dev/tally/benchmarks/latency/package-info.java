/** A worker that has caught up: how soon a count can be read, and what it costs Redis. */
@NullMarked
package dev.tally.benchmarks.latency;

import org.jspecify.annotations.NullMarked;
