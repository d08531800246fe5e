package dev.tally.http.server;

import dev.tally.fault.TallyException;
import dev.tally.query.question.BadParameterException;
import dev.tally.support.MemoryBudget;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * One request from its headers to its last byte: admit, read the body, answer, send. It holds memory throughout, and a
 * thread only while its endpoint answers. Failures become JSON errors.
 */
final class Exchange {
    /** Jetty's objects and a short reply, which therefore is never refused once its work is done. */
    private static final int BASE_BYTES = 8 * 1024;

    private static final int HEADER_OVERHEAD_BYTES = 128;
    /** A parser holds a text as chars, and then as a String. */
    private static final int PARSED_SIZE_FACTOR = 3;

    private final Request request;
    private final Response response;
    private final Callback callback;
    private final Bulkhead bulkhead;
    private final BooleanSupplier draining;
    private final MemoryBudget.Reservation memory;
    private final RequestBody body;
    private long headBytes;

    Exchange(Request request, Response response, Callback callback, Bulkhead bulkhead, BooleanSupplier draining) {
        this.request = request;
        this.response = response;
        this.callback = callback;
        this.bulkhead = bulkhead;
        this.draining = draining;
        memory = bulkhead.memory().newReservation();
        body = new RequestBody(request, memory);
        Request.addCompletionListener(request, failure -> memory.release());
    }

    void start(Routes.Endpoint endpoint) {
        int maxBodyBytes;
        try {
            maxBodyBytes = endpoint.admit(request);
            reserveHead();
        } catch (RuntimeException e) {
            respond(endpoint, () -> errorFor(e));
            return;
        }
        Runnable answer = () -> bulkhead.execute(() -> respond(endpoint, () -> answer(endpoint)));
        if (HttpMethod.POST.is(request.getMethod())) {
            body.read(maxBodyBytes, answer, failure -> respond(endpoint, () -> errorFor(failure)));
        } else {
            answer.run();
        }
    }

    private void reserveHead() {
        long bytes = BASE_BYTES + 2L * request.getHttpURI().getPathQuery().length();
        for (HttpField header : request.getHeaders()) {
            bytes += HEADER_OVERHEAD_BYTES
                    + header.getName().length()
                    + header.getValue().length();
        }
        memory.resize(bytes);
        headBytes = bytes;
    }

    private Reply answer(Routes.Endpoint endpoint) {
        try {
            memory.add((long) PARSED_SIZE_FACTOR * RequestBody.of(request).length);
            Reply reply = memory.call(() -> sendable(endpoint.answer(request)));
            // A streamed reply still holds what its chunks are made from.
            if (!reply.isStreamed()) {
                memory.resize(headBytes + Math.max(0, reply.length() - BASE_BYTES / 2));
            }
            return reply;
        } catch (RuntimeException e) {
            return errorFor(e);
        }
    }

    /** HTTP/1.0, which some proxies speak, cannot tell the end of a stream from its failure. */
    private Reply sendable(Reply reply) {
        boolean chunked = request.getConnectionMetaData().getHttpVersion() != HttpVersion.HTTP_1_0;
        return reply.isStreamed() && !chunked ? reply.buffered() : reply;
    }

    /** Rethrows what can only be a bug. */
    private Reply errorFor(RuntimeException failure) {
        memory.resize(headBytes);
        ScopedCaller scoped = ScopedCaller.of(request);
        if (failure instanceof HttpStatusException e) {
            return e.reply();
        } else if (failure instanceof BadParameterException e) {
            String problem = scoped == null ? e.problem() : scoped.problemOf(e);
            return Reply.error(HttpStatus.BAD_REQUEST_400, e.parameter() + " " + problem, e.parameter());
        } else if (failure instanceof MemoryBudget.ExceededException e) {
            return e.fitsAlone()
                    ? Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, "other requests hold the server's memory", null)
                    : Reply.error(
                            HttpStatus.BAD_REQUEST_400,
                            scoped == null
                                    ? "this request needs more memory than the server has for all: ask for less, or raise -Xmx"
                                    : "this request needs more memory than one scope may hold: ask for less",
                            null);
        } else if (failure instanceof TallyException e) {
            // The cause names servers and keys.
            String message = scoped == null ? String.valueOf(e.getMessage()) : "the store cannot be read";
            return Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, message, null);
        }
        throw failure;
    }

    private void respond(Routes.Endpoint endpoint, Supplier<Reply> outcome) {
        try {
            send(endpoint.beforeSend(request, outcome.get()));
        } catch (RuntimeException | Error bug) {
            // Outside Handler.handle, nothing else would end the request.
            callback.failed(bug);
        }
    }

    void send(Reply reply) {
        body.clear();
        if (reply.status() == HttpStatus.UNAUTHORIZED_401) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        } else if (reply.status() == HttpStatus.SERVICE_UNAVAILABLE_503
                || reply.status() == HttpStatus.TOO_MANY_REQUESTS_429) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
        }
        // A refusal can leave a body unread, and a client must hear that the connection ends with it.
        if (draining.getAsBoolean() || !body.hasEnded()) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        reply.send(
                response,
                body.hasEnded()
                        ? callback
                        : Callback.from(() -> body.discardRest(callback::succeeded), callback::failed));
    }
}
