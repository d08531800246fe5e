/** Makes the decoder of a mapping, which turns each topic's records into increments. */
@NullMarked
package dev.tally.decode.topic;

import org.jspecify.annotations.NullMarked;
