package dev.tally.cli.output;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Standard output whose failures a PrintWriter cannot swallow, so that a full disk never passes for a whole export. */
public final class ResultStream extends FilterOutputStream {
    public static final class Failure extends UncheckedIOException {
        private final String reason;

        Failure(IOException cause) {
            super(cause);
            reason = String.valueOf(cause.getMessage());
        }

        public String reason() {
            return reason;
        }

        /** The reader has all that it wants, as with {@code head}. */
        public boolean isClosedPipe() {
            return reason.toLowerCase(Locale.ROOT).contains("pipe");
        }
    }

    public ResultStream(OutputStream out) {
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
