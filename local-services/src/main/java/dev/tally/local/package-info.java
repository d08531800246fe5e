/** Real Kafka and Redis servers on loopback, which end with the JVM that started them. */
@NullMarked
package dev.tally.local;

import org.jspecify.annotations.NullMarked;
