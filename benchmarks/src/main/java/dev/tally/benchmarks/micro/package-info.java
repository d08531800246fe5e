/** JMH benchmarks of the worker's inner loop, without Kafka or Redis. */
@NullMarked
package dev.tally.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
