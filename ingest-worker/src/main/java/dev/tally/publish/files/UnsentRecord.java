package dev.tally.publish.files;

import dev.tally.decode.topic.Decoders;
import dev.tally.event.RawRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** JSON that has yet to be sent, as a worker would find it in the topic with this timestamp. */
public record UnsentRecord(String topic, ByteBuffer value, long timestamp) implements RawRecord {
    private static final byte[] EMPTY = {};

    @Override
    public @Nullable ByteBuffer key() {
        return null;
    }

    @Override
    public byte @Nullable [] header(String name) {
        return name.equals(Decoders.JSON_HEADER) ? EMPTY : null;
    }
}
