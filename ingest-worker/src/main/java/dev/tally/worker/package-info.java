/** Wires the pipeline to real Kafka, Redis, threads and clocks. */
@NullMarked
package dev.tally.worker;

import org.jspecify.annotations.NullMarked;
