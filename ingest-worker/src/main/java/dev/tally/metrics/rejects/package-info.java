/** What the dead letters say of recent rejects. */
@NullMarked
package dev.tally.metrics.rejects;

import org.jspecify.annotations.NullMarked;
