/** What operators see: a worker's metrics, and an overview of its whole group. */
@NullMarked
package dev.tally.metrics;

import org.jspecify.annotations.NullMarked;
