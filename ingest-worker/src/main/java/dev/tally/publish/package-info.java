/** Puts records into Kafka once each, from files and from dead letters, and previews what they count. */
@NullMarked
package dev.tally.publish;

import org.jspecify.annotations.NullMarked;
