/** What the stages of the pipeline hand to each other: records, increments, series and periods. */
@NullMarked
package dev.tally.event;

import org.jspecify.annotations.NullMarked;
