package dev.tally.http.server;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.IteratingNestedCallback;

/** Writes a reply's chunks as the client takes them, with no thread waiting for it. There is at least one. */
final class ReplyWriter extends IteratingNestedCallback {
    private final Response response;
    private final Iterator<ByteBuffer> chunks;
    private final TransferDeadline deadline = TransferDeadline.fromNow();
    private long written;

    ReplyWriter(Response response, Iterator<ByteBuffer> chunks, Callback callback) {
        super(callback);
        this.response = response;
        this.chunks = chunks;
    }

    @Override
    protected Action process() throws TimeoutException {
        if (!chunks.hasNext()) {
            return Action.SUCCEEDED;
        }
        if (deadline.isMissed(written)) {
            throw new TimeoutException("the client reads too slowly");
        }
        ByteBuffer chunk = chunks.next().slice();
        written += chunk.remaining();
        response.write(!chunks.hasNext(), chunk, this);
        return Action.SCHEDULED;
    }
}
