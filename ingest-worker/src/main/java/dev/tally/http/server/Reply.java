package dev.tally.http.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.support.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpHeaderValue;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * A response. Most are complete before anything is sent. A streamed one that fails lacks its last HTTP chunk, which
 * clients report as an error.
 *
 * @param length of all chunks together, or {@code STREAMED}
 */
public record Reply(
        int status, String contentType, Iterable<ByteBuffer> chunks, long length, Map<String, String> headers) {
    private static final long STREAMED = -1;

    static final JsonFactory JSON = new JsonFactory();
    static final String JSON_TYPE = "application/json";

    /** Writes the members of one object. */
    public interface Members {
        void write(JsonGenerator json) throws IOException;
    }

    public Reply(int status, String contentType, ByteBuffer body) {
        this(status, contentType, List.of(body), Map.of());
    }

    private Reply(int status, String contentType, List<ByteBuffer> chunks, Map<String, String> headers) {
        this(
                status,
                contentType,
                chunks,
                chunks.stream().mapToLong(ByteBuffer::remaining).sum(),
                headers);
    }

    /** Each chunk is made once the client has taken the one before. There is at least one, and only next may block. */
    public static Reply streamed(String contentType, Iterator<ByteBuffer> chunks) {
        return new Reply(200, contentType, () -> chunks, STREAMED, Map.of());
    }

    boolean isStreamed() {
        return length == STREAMED;
    }

    /** Makes all chunks now, and charges them to the request. */
    Reply buffered() {
        List<ByteBuffer> all = new ArrayList<>();
        for (ByteBuffer chunk : chunks) {
            MemoryBudget.charge(chunk.remaining());
            all.add(chunk);
        }
        return new Reply(status, contentType, all, headers);
    }

    public Reply with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Reply(status, contentType, chunks, length, more);
    }

    public static Reply healthy() {
        return json(200, json -> json.writeStringField("status", "ok"));
    }

    public static Reply json(int status, Members members) {
        ChunkedBuffer bytes = new ChunkedBuffer();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            members.write(json);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Reply(status, JSON_TYPE, bytes.finish(), Map.of());
    }

    public static Reply error(int status, String message, @Nullable String parameter) {
        return json(status, json -> {
            json.writeStringField("error", message);
            if (parameter != null) {
                json.writeStringField("parameter", parameter);
            }
        });
    }

    /** A file in the jar, by its absolute name. */
    public static Reply resource(String name, String contentType) {
        try (InputStream in = Objects.requireNonNull(Reply.class.getResourceAsStream(name), name)) {
            return new Reply(200, contentType, ByteBuffer.wrap(in.readAllBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void send(Response response, Callback callback) {
        response.setStatus(status);
        response.getHeaders()
                .put(HttpHeader.CONTENT_TYPE, contentType)
                .put(HttpHeader.CACHE_CONTROL, "no-store")
                .put("X-Content-Type-Options", "nosniff");
        if (isStreamed()) {
            // Jetty would otherwise end the body by closing a connection that is not kept, and so hide a failure.
            response.getHeaders().put(HttpHeader.TRANSFER_ENCODING, HttpHeaderValue.CHUNKED);
        } else {
            response.getHeaders().put(HttpHeader.CONTENT_LENGTH, length);
        }

        headers.forEach(response.getHeaders()::put);
        new ReplyWriter(response, chunks.iterator(), isStreamed(), callback).iterate();
    }
}
