/** Sends a sequence of records to Kafka in transactions, each once. */
@NullMarked
package dev.tally.publish.producer;

import org.jspecify.annotations.NullMarked;
