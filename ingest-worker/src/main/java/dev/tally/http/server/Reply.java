package dev.tally.http.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** A whole response. Nothing is sent before it is complete, so a failure is never a cut-off 200. */
public record Reply(int status, String contentType, List<ByteBuffer> chunks, Map<String, String> headers) {
    static final JsonFactory JSON = new JsonFactory();
    static final String JSON_TYPE = "application/json";

    /** Writes the members of one object. */
    public interface Members {
        void write(JsonGenerator json) throws IOException;
    }

    public Reply(int status, String contentType, ByteBuffer body) {
        this(status, contentType, List.of(body), Map.of());
    }

    public Reply with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Reply(status, contentType, chunks, more);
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

    long length() {
        return chunks.stream().mapToLong(ByteBuffer::remaining).sum();
    }

    void send(Response response, Callback callback) {
        response.setStatus(status);
        response.getHeaders()
                .put(HttpHeader.CONTENT_TYPE, contentType)
                .put(HttpHeader.CONTENT_LENGTH, length())
                .put(HttpHeader.CACHE_CONTROL, "no-store")
                .put("X-Content-Type-Options", "nosniff");

        headers.forEach(response.getHeaders()::put);
        new ReplyWriter(response, chunks.iterator(), callback).iterate();
    }
}
