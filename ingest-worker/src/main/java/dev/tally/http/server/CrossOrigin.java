package dev.tally.http.server;

import java.util.List;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** Lets the pages of {@code --origin} call the routes that need a token. No cookie is ever read. */
final class CrossOrigin {
    private final List<String> origins;

    CrossOrigin(HttpSettings settings) {
        // Where reads need no token, any visitor of such a page would open the server to it.
        origins = settings.token() == null && settings.keys().isEmpty() ? List.of() : settings.origins();
    }

    /** Returns whether the request comes from a page that may read the reply. */
    boolean allow(Request request, Response response) {
        String origin = request.getHeaders().get(HttpHeader.ORIGIN);
        if (origin == null || !(origins.contains(origin) || origins.contains("*"))) {
            return false;
        }
        response.getHeaders()
                .put("Access-Control-Allow-Origin", origin)
                .put("Access-Control-Expose-Headers", "*")
                .put(HttpHeader.VARY, "Origin");
        return true;
    }

    Reply preflight(Request request, Response response, String methods) {
        if (!allow(request, response)) {
            return Reply.error(
                    HttpStatus.FORBIDDEN_403, "a page needs --origin, on a server whose reads need a token", null);
        }
        return Reply.json(HttpStatus.OK_200, json -> {})
                .with("Access-Control-Allow-Methods", methods)
                .with("Access-Control-Allow-Headers", "Authorization, Content-Type")
                .with("Access-Control-Max-Age", "86400");
    }
}
