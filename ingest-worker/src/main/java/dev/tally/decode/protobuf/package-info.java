/** Reads Protobuf messages in place, by a plan for each message type. */
@NullMarked
package dev.tally.decode.protobuf;

import org.jspecify.annotations.NullMarked;
