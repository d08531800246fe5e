package dev.tally.decode.topic;

import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import dev.tally.mapping.RecordLimits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** Unpacks gzipped values into one reused buffer, no larger than a record may be. */
final class Gunzip {
    private byte[] buffer = {};

    static boolean isGzip(byte[] bytes, int start, int end) {
        return end - start >= 2 && bytes[start] == 0x1F && bytes[start + 1] == (byte) 0x8B;
    }

    /** Returns the length of what {@link #bytes} then holds. */
    int unpack(byte[] bytes, int start, int end) throws Rejection {
        // The JDK's own stream overflows the stack on many empty members, and passes over damage after the first.
        try (InputStream in = GzipCompressorInputStream.builder()
                .setInputStream(new ByteArrayInputStream(bytes, start, end - start))
                .setDecompressConcatenated(true)
                .get()) {
            int length = 0;
            do {
                if (length > RecordLimits.RECORD_BYTES) {
                    throw new Rejection(
                            Reason.OVER_LIMIT,
                            "the gzipped value unpacks to over " + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
                }
                if (length == buffer.length) {
                    buffer = Arrays.copyOf(buffer, Math.min(2 * length + 4096, RecordLimits.RECORD_BYTES + 1));
                }
                length += in.readNBytes(buffer, length, buffer.length - length);
            } while (length == buffer.length);
            return length;
        } catch (IOException | IllegalArgumentException e) {
            throw new Rejection(Reason.MALFORMED, "the gzipped value is cut off or damaged");
        }
    }

    byte[] bytes() {
        return buffer;
    }
}
