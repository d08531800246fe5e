package dev.tally.http;

import java.io.IOException;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Reads a request's body, up to a limit. */
public final class Bodies {
    /** What anyone may send, and what a browser allows a beacon. No thread waits for so much of a body. */
    public static final int PUBLIC_BYTES = 64 * 1024;

    private Bodies() {}

    public static byte[] read(Request request, int mostBytes) throws IOException {
        if (request.getLength() <= mostBytes) {
            byte[] body = Request.asInputStream(request).readNBytes(mostBytes + 1);
            if (body.length <= mostBytes) {
                return body;
            }
        }
        throw new Refusal(HttpStatus.PAYLOAD_TOO_LARGE_413, "the body may take " + mostBytes + " bytes");
    }
}
