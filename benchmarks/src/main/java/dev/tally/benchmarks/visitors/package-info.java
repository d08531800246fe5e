/** The memory, error and step times of unique visitors at the reference size. */
@NullMarked
package dev.tally.benchmarks.visitors;

import org.jspecify.annotations.NullMarked;
