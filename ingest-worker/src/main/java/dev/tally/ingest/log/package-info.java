/** What the poll loop needs of Kafka, as interfaces that a simulation can implement. */
@NullMarked
package dev.tally.ingest.log;

import org.jspecify.annotations.NullMarked;
