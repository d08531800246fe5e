package dev.tally.http.server;

import java.util.Map;
import java.util.TreeMap;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Exact paths and what answers them. A later entry replaces an earlier one. */
public final class Routes {
    static final String OPENAPI = "/openapi.yaml";
    public static final String LIVE = "/health/live";
    public static final String READY = "/health/ready";

    /** {@code admit} and {@code answer} may throw an HttpStatusException. A BadParameterException is a 400,
     * and any other TallyException a 503.
     */
    public interface Endpoint {
        /** Judges a request by its headers, without blocking, and returns how many bytes its body may have. */
        default int admit(Request request) {
            return Parameters.MAX_BODY_BYTES;
        }

        /** May block. The {@link RequestBody} is whole by now. What grows with the answer is charged to the MemoryBudget. */
        Reply answer(Request request);

        /** Sees every reply, also an error. */
        default Reply beforeSend(Request request, Reply reply) {
            return reply;
        }
    }

    /** Without a rule, a route that needs a token is closed to scoped ones. */
    record Route(
            Endpoint endpoint, boolean needsToken, @Nullable ScopeRule scopeRule) {}

    private final Map<String, Map<String, Route>> byPath = new TreeMap<>();

    /** What every server has: the description of the API, and a liveness probe. */
    public static Routes basic() {
        Reply description = Reply.resource("/dev/tally/http/api/openapi.yaml", "application/yaml");
        return new Routes().open(OPENAPI, request -> description).open(LIVE, request -> Reply.healthy());
    }

    public Routes get(String path, Endpoint endpoint) {
        return add("GET", path, new Route(endpoint, true, null));
    }

    public Routes post(String path, Endpoint endpoint) {
        return add("POST", path, new Route(endpoint, true, null));
    }

    /** Also open to scoped tokens. The endpoint must take all of its question from {@link Parameters}. */
    public Routes scoped(String method, String path, ScopeRule rule, Endpoint endpoint) {
        return add(method, path, new Route(endpoint, true, rule));
    }

    boolean takesScopedTokens() {
        return byPath.values().stream()
                .flatMap(methods -> methods.values().stream())
                .anyMatch(route -> route.scopeRule() != null);
    }

    /** A GET that needs no token, and so must give away no counts. */
    public Routes open(String path, Endpoint endpoint) {
        return add("GET", path, new Route(endpoint, false, null));
    }

    /** For an endpoint that itself decides who may call it. */
    public Routes selfGuarded(String method, String path, Endpoint endpoint) {
        return add(method, path, new Route(endpoint, false, null));
    }

    private Routes add(String method, String path, Route route) {
        byPath.computeIfAbsent(path, unused -> new TreeMap<>()).put(method, route);
        return this;
    }

    /** By path, then by method. */
    public Map<String, Map<String, Route>> byPath() {
        return byPath;
    }
}
