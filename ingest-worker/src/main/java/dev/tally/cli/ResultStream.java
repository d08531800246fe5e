package dev.tally.cli;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Standard output whose failures a PrintWriter cannot swallow, so that a full disk never passes for a whole export. */
final class ResultStream extends FilterOutputStream {
    static final class Failure extends UncheckedIOException {
        private final String reason;

        Failure(IOException cause) {
            super(cause);
            reason = String.valueOf(cause.getMessage());
        }

        String reason() {
            return reason;
        }

        /** The reader has all that it wants, as with {@code head}. */
        boolean isClosedPipe() {
            return reason.toLowerCase(Locale.ROOT).contains("pipe");
        }
    }

    ResultStream(OutputStream out) {
        super(out);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        try {
            out.write(bytes, start, length);
            out.flush();
        } catch (IOException e) {
            throw new Failure(e);
        }
    }
}
