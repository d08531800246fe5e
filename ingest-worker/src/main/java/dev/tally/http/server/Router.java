package dev.tally.http.server;

import dev.tally.fault.Suggestion;
import dev.tally.support.HeapBudget;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Finds each request's endpoint, and the bulkhead in which it runs. */
final class Router extends Handler.Abstract {
    private static final Duration RECENT = Duration.ofMinutes(1);
    private static final String METRICS = "/metrics";
    private static final List<String> PROBES = List.of(Routes.LIVE, Routes.READY, METRICS);
    private static final int THREADS_PER_PROBE = 4;

    static final int API_THREADS = 64;
    static final int THREADS = API_THREADS + ScopedAdmission.THREADS + PROBES.size() * THREADS_PER_PROBE;

    private final HttpSettings settings;
    private final Map<String, Map<String, Routes.Route>> routes;
    private final CrossOrigin crossOrigin;
    /** Null without keys, so that the JWT library is not loaded. */
    private final @Nullable ScopedAdmission scopedTokens;

    private final Bulkhead api;
    /** Each has its own, as readiness can wait for Redis. */
    private final Map<String, Bulkhead> probes = new HashMap<>();

    private volatile long lastRequestNanos = System.nanoTime() - RECENT.toNanos();
    private volatile boolean draining;

    Router(HttpSettings settings, Routes routes, Executor pool) {
        this.settings = settings;
        this.routes = routes.byPath();

        api = new Bulkhead(API_THREADS, HeapBudget.REQUESTS, pool);
        crossOrigin = new CrossOrigin(settings);
        scopedTokens = settings.keys().isEmpty() ? null : new ScopedAdmission(settings, api, pool);
        PROBES.forEach(path -> probes.put(path, new Bulkhead(THREADS_PER_PROBE, HeapBudget.PROBE, pool)));
    }

    /** From now on readiness fails and each reply closes its connection. Requests are still answered. */
    void beginDrain() {
        draining = true;
    }

    boolean wasUsedRecently() {
        return System.nanoTime() - lastRequestNanos < RECENT.toNanos();
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        lastRequestNanos = System.nanoTime();
        // Waiting for Redis is not idleness, not even under the short timeout of a shutdown.
        request.addIdleTimeoutListener(timeout -> false);
        String path = Request.getPathInContext(request);
        Function<Bulkhead, Exchange> exchangeIn =
                chosen -> new Exchange(request, response, callback, chosen, () -> draining);
        Bulkhead bulkhead = probes.getOrDefault(path, api);
        Routes.Route route;
        try {
            Map<String, Routes.Route> methods = methods(path);
            if (isPreflight(request) && methods.values().stream().anyMatch(Routes.Route::needsToken)) {
                exchangeIn.apply(bulkhead).send(crossOrigin.preflight(request, response, names(methods)));
                return true;
            }
            route = route(path, methods, request, response);
            // Customers reach a server that has keys, and its metrics count the whole site's events.
            if (route.needsToken() || (scopedTokens != null && path.equals(METRICS))) {
                crossOrigin.allow(request, response);
                if (scopedTokens == null) {
                    AccessControl.check(request, settings);
                } else if (scopedTokens.takeOver(request, route, exchangeIn, callback)) {
                    return true;
                }
            }
        } catch (HttpStatusException e) {
            exchangeIn.apply(bulkhead).send(e.reply());
            return true;
        }
        exchangeIn.apply(bulkhead).start(route.endpoint());
        return true;
    }

    private static boolean isPreflight(Request request) {
        return request.getMethod().equals("OPTIONS") && request.getHeaders().contains(HttpHeader.ORIGIN);
    }

    private static String names(Map<String, Routes.Route> methods) {
        return String.join(", ", methods.keySet());
    }

    private Map<String, Routes.Route> methods(String path) {
        Map<String, Routes.Route> methods = routes.get(path);
        if (methods == null) {
            throw new HttpStatusException(
                    HttpStatus.NOT_FOUND_404,
                    "no such path" + Suggestion.clause(path, routes.keySet()) + "; see " + Routes.OPENAPI);
        }
        return methods;
    }

    private Routes.Route route(String path, Map<String, Routes.Route> methods, Request request, Response response) {
        Routes.Route route = methods.get(request.getMethod().equals("HEAD") ? "GET" : request.getMethod());
        if (route == null) {
            String allowed = names(methods);
            response.getHeaders().put(HttpHeader.ALLOW, allowed);
            throw new HttpStatusException(HttpStatus.METHOD_NOT_ALLOWED_405, "this path takes " + allowed);
        }
        if (draining && path.equals(Routes.READY)) {
            throw new HttpStatusException(HttpStatus.SERVICE_UNAVAILABLE_503, "stopping");
        }
        return route;
    }
}
