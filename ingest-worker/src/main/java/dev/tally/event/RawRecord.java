package dev.tally.event;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An undecoded record. Its buffers are heap buffers, valid only during the call, and readers must not move them. */
public interface RawRecord {
    String topic();

    @Nullable
    ByteBuffer key();

    /** Null for a tombstone. */
    @Nullable
    ByteBuffer value();

    /** The last header of this name. */
    byte @Nullable [] header(String name);

    /** Epoch milliseconds, negative if the record has none. */
    long timestamp();
}
