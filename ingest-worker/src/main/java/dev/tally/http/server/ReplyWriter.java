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
    private final boolean streamed;
    private TransferDeadline deadline = TransferDeadline.fromNow();
    private long written;

    ReplyWriter(Response response, Iterator<ByteBuffer> chunks, boolean streamed, Callback callback) {
        super(callback);
        this.response = response;
        this.chunks = chunks;
        this.streamed = streamed;
    }

    /** Making a chunk takes time, which a selector's thread does not have. */
    @Override
    public InvocationType getInvocationType() {
        return streamed ? InvocationType.BLOCKING : super.getInvocationType();
    }

    @Override
    protected Action process() throws TimeoutException {
        if (!chunks.hasNext()) {
            return Action.SUCCEEDED;
        }
        if (deadline.isMissed(written)) {
            throw new TimeoutException("the client reads too slowly");
        }
        long asked = System.nanoTime();
        ByteBuffer chunk = chunks.next().slice();
        // The time to make a chunk is not the client's.
        deadline = new TransferDeadline(deadline.startNanos() + (System.nanoTime() - asked));
        written += chunk.remaining();
        response.write(!chunks.hasNext(), chunk, this);
        return Action.SCHEDULED;
    }
}
