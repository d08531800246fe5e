package dev.tally.http.server;

import dev.tally.support.MemoryBudget;
import java.util.Arrays;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;

/** Reads a request's body with no thread waiting for it. Memory is reserved as bytes arrive, not as they are announced. */
public final class RequestBody {
    private static final String ATTRIBUTE = RequestBody.class.getName();
    private static final byte[] EMPTY = {};
    private static final long MAX_DISCARDED_BYTES = 64 << 20;

    private final Request request;
    private final MemoryBudget.Reservation memory;
    private final TransferDeadline deadline = TransferDeadline.fromNow();
    private byte[] bytes = EMPTY;
    private long received;
    private boolean ended;

    RequestBody(Request request, MemoryBudget.Reservation memory) {
        this.request = request;
        this.memory = memory;
        ended = request.getLength() <= 0 && !request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
    }

    /** For an endpoint: the whole body of a POST. */
    public static byte[] of(Request request) {
        return request.getAttribute(ATTRIBUTE) instanceof byte[] body ? body : EMPTY;
    }

    /** Whether none of it is still to come. */
    boolean hasEnded() {
        return ended;
    }

    void read(int maxBytes, Runnable onComplete, Consumer<RuntimeException> onFailure) {
        if (request.getLength() > maxBytes) {
            onFailure.accept(tooLarge(maxBytes));
            return;
        }
        Runnable publish = () -> {
            request.setAttribute(ATTRIBUTE, bytes.length == received ? bytes : Arrays.copyOf(bytes, (int) received));
            bytes = EMPTY;
            onComplete.run();
        };
        consume(chunk -> append(chunk, maxBytes), publish, onFailure);
    }

    /** Lets go of what was read. */
    void clear() {
        bytes = EMPTY;
        request.removeAttribute(ATTRIBUTE);
    }

    /** Closing a socket with unread bytes resets it, and a client that is still sending would lose its answer. */
    void discardRest(Runnable then) {
        if (received == 0 && request.getHeaders().contains(HttpHeader.EXPECT)) {
            then.run();
            return;
        }
        Consumer<Content.Chunk> skip = chunk -> {
            if (received > MAX_DISCARDED_BYTES) {
                throw tooLarge(MAX_DISCARDED_BYTES);
            }
        };
        consume(skip, then, failure -> then.run());
    }

    private void consume(Consumer<Content.Chunk> sink, Runnable onEnd, Consumer<RuntimeException> onFailure) {
        try {
            while (!ended) {
                Content.Chunk chunk = request.read();
                if (chunk == null) {
                    request.demand(() -> consume(sink, onEnd, onFailure));
                    return;
                }
                try {
                    check(chunk);
                    received += chunk.remaining();
                    ended = chunk.isLast();
                    sink.accept(chunk);
                } finally {
                    chunk.release();
                }
            }
        } catch (RuntimeException e) {
            onFailure.accept(e);
            return;
        }
        onEnd.run();
    }

    private void check(Content.Chunk chunk) {
        if (Content.Chunk.isFailure(chunk, true)) {
            throw new HttpStatusException(HttpStatus.BAD_REQUEST_400, "the body could not be read");
        }
        // A failure that is not the last chunk is Jetty's idle timeout.
        if (Content.Chunk.isFailure(chunk) || deadline.isMissed(received)) {
            throw new HttpStatusException(HttpStatus.REQUEST_TIMEOUT_408, "the body came too slowly");
        }
    }

    private void append(Content.Chunk chunk, int maxBytes) {
        if (received > maxBytes) {
            throw tooLarge(maxBytes);
        }
        if (received > bytes.length) {
            int capacity = (int) Math.min(2 * received, request.getLength() < 0 ? maxBytes : request.getLength());
            memory.add(capacity - bytes.length);
            bytes = Arrays.copyOf(bytes, capacity);
        }
        int length = chunk.remaining();
        chunk.get(bytes, (int) received - length, length);
    }

    private static HttpStatusException tooLarge(long maxBytes) {
        return new HttpStatusException(HttpStatus.PAYLOAD_TOO_LARGE_413, "the body may take " + maxBytes + " bytes");
    }
}
