package dev.tally.ingest.log;

import dev.tally.event.Rejection;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where rejected records go. */
public interface DeadLetterSink {
    record Header(String name, @Nullable ByteBuffer value) {}

    /** The places are all those where the record or a copy of it was rejected, this one last. */
    record Letter(
            @Nullable ByteBuffer key,
            @Nullable ByteBuffer value,
            List<Header> headers,
            long timestamp,
            List<RejectedAt> places,
            Rejection.Reason reason,
            String detail) {

        public int bytes() {
            return size(key)
                    + size(value)
                    + headers.stream().mapToInt(header -> size(header.value())).sum();
        }

        private static int size(@Nullable ByteBuffer bytes) {
            return bytes == null ? 0 : bytes.remaining();
        }
    }

    /** Returns once all are safe. */
    void write(List<Letter> letters);
}
