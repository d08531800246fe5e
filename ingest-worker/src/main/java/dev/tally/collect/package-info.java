/** Takes events over HTTP, keeps them on disk, and sends each to Kafka once. */
@NullMarked
package dev.tally.collect;

import org.jspecify.annotations.NullMarked;
