package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Serves on loopback the schemas with which Confluent's serializer wrote the fixtures; see confluent/make.js. */
public final class FakeRegistry implements AutoCloseable {
    /** How the fixtures count: listings 101 to 104, viewed and called in turn. */
    public static final String RULES = "{entity: listing.id, event: action, time: at}";

    public static final int RECORDS = 4;
    public static final int SILENT = -1;
    public static final InetSocketAddress FREE_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private static final JsonNode FIXTURES = load();

    public final Map<String, String> entries = new ConcurrentHashMap<>();
    public final List<String> authorizations = new CopyOnWriteArrayList<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private volatile int failure;
    /** As registries from before GUIDs. */
    public volatile boolean lacksGuids;

    public FakeRegistry() throws IOException {
        this(HttpServer.create(FREE_PORT, 0));
    }

    public FakeRegistry(HttpServer server) {
        this.server = server;
        FIXTURES.get("registry").forEachEntry((path, entry) -> entries.put(path, entry.toString()));
        server.createContext("/", this::answer);
        server.start();
    }

    public static byte[] value(int record) {
        return HexFormat.of()
                .parseHex(FIXTURES.get("records").get(record).get("value").asText());
    }

    /** Null if the schema's id is in front of the value. */
    public static byte[] header(int record) {
        JsonNode header = FIXTURES.get("records").get(record).get("header");
        return header == null ? null : HexFormat.of().parseHex(header.asText());
    }

    public String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** 0 to answer properly again. */
    public void failWith(int status) {
        failure = status;
    }

    public List<String> requests() {
        return requests;
    }

    private void answer(HttpExchange exchange) throws IOException {
        // A slash in a subject's name has to arrive encoded.
        String path =
                exchange.getRequestURI().getRawPath().replace("shop/", "?").replace("%2F", "/");
        requests.add(path);
        authorizations.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
        int failing = failure;
        if (failing == SILENT) {
            return;
        }
        String entry = entries.getOrDefault(path, "{\"error_code\": 40403, \"message\": \"Schema not found\"}");
        if (path.startsWith("/apis/registry/") && !entries.containsKey(path)) {
            entry = "{\"error_code\": 404, \"name\": \"ArtifactNotFoundException\"}";
        }
        if (lacksGuids && path.startsWith("/schemas/guids/")) {
            entry = "{\"error_code\": 404, \"message\": \"HTTP 404 Not Found\"}";
        }
        byte[] body = (failing != 0 ? "<html>No</html>" : entry).getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(failing != 0 ? failing : entries.containsKey(path) ? 200 : 404, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static JsonNode load() {
        try (InputStream in = FakeRegistry.class.getResourceAsStream("/confluent/records.json")) {
            return new ObjectMapper().readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
