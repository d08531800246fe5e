/** What the dead letters say of recent rejects. */
@NullMarked
package dev.tally.kafka.rejects;

import org.jspecify.annotations.NullMarked;
