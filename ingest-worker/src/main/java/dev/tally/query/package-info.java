/** Turns a store's addends into counts by calendar period, and says how far they can be trusted. */
@NullMarked
package dev.tally.query;

import org.jspecify.annotations.NullMarked;
