/** Seeded traffic, the topics that hold it, and the checksum of what it should count. */
@NullMarked
package dev.tally.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
