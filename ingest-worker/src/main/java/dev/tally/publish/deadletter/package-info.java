/** Lists and replays dead letters. */
@NullMarked
package dev.tally.publish.deadletter;

import org.jspecify.annotations.NullMarked;
