package dev.tally.http;

import dev.tally.fault.Suggestion;
import dev.tally.fault.TallyException;
import dev.tally.query.BadParameter;
import java.time.Duration;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Hands each request to its endpoint, and turns failures into JSON errors. */
final class Router extends Handler.Abstract {
    private static final Duration RECENT = Duration.ofMinutes(1);

    private final HttpSettings settings;
    private final Map<String, Map<String, Routes.Route>> routes;
    private volatile long lastRequestNanos = System.nanoTime() - RECENT.toNanos();
    private volatile boolean draining;

    Router(HttpSettings settings, Routes routes) {
        this.settings = settings;
        this.routes = routes.byPath();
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
        Reply reply = answer(request, response);
        if (reply.status() == HttpStatus.UNAUTHORIZED_401) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        } else if (reply.status() == HttpStatus.SERVICE_UNAVAILABLE_503
                || reply.status() == HttpStatus.TOO_MANY_REQUESTS_429) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
        }
        // A refusal can leave a body unread, and a client must hear that the connection ends with it.
        if (draining || !request.consumeAvailable()) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        reply.send(response, callback);
        return true;
    }

    private Reply answer(Request request, Response response) {
        try {
            Routes.Route route = route(request, response);
            if (route.guarded()) {
                Guard.check(request, settings);
            }
            return route.endpoint().answer(request);
        } catch (Refusal e) {
            return e.reply();
        } catch (BadParameter e) {
            return Reply.error(HttpStatus.BAD_REQUEST_400, e.parameter() + " " + e.problem(), e.parameter());
        } catch (TallyException e) {
            return Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, String.valueOf(e.getMessage()), null);
        }
    }

    private Routes.Route route(Request request, Response response) {
        String path = Request.getPathInContext(request);
        Map<String, Routes.Route> methods = routes.get(path);
        if (methods == null) {
            throw new Refusal(
                    HttpStatus.NOT_FOUND_404,
                    "no such path" + Suggestion.clause(path, routes.keySet()) + "; see " + QueryApi.DESCRIPTION);
        }
        Routes.Route route = methods.get(request.getMethod().equals("HEAD") ? "GET" : request.getMethod());
        if (route == null) {
            String allowed = String.join(", ", methods.keySet());
            response.getHeaders().put(HttpHeader.ALLOW, allowed);
            throw new Refusal(HttpStatus.METHOD_NOT_ALLOWED_405, "this path takes " + allowed);
        }
        if (draining && path.equals(Routes.READY)) {
            throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE_503, "stopping");
        }
        return route;
    }
}
