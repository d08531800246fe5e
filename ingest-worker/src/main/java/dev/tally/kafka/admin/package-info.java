/** What operators' commands ask of Kafka's admin API. */
@NullMarked
package dev.tally.kafka.admin;

import org.jspecify.annotations.NullMarked;
