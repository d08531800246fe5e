package dev.tally.http.server;

import dev.tally.fault.UnavailableException;
import dev.tally.http.token.InvalidTokenException;
import dev.tally.http.token.TokenScope;
import dev.tally.http.token.TokenVerifier;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;

/** Checks a request's scoped token, and starts the request within the share of its scope. */
final class ScopedAdmission {
    /** A check can wait for the JWKS address, which must hold up neither probes nor the server's own token. */
    static final int THREADS = 8;

    private final HttpSettings settings;
    private final TokenVerifier verifier;
    private final Bulkhead api;
    private final Bulkhead checks;
    private final ScopeBulkheads scopes;
    private final Executor pool;

    ScopedAdmission(HttpSettings settings, Bulkhead api, Executor pool) {
        this.settings = settings;
        this.api = api;
        this.pool = pool;
        verifier = new TokenVerifier(settings.keys());
        // A waiting check holds only its headers, which are in the budget of connections.
        checks = new Bulkhead(THREADS, 0, pool);
        scopes = new ScopeBulkheads(api);
    }

    /** Returns false, having done nothing, for a request with the server's own token. */
    boolean takeOver(Request request, Routes.Route route, Function<Bulkhead, Exchange> exchangeIn, Callback callback) {
        String token = AccessControl.scopedToken(request, settings);
        if (token == null) {
            return false;
        }
        checks.execute(() -> {
            try {
                Exchange exchange = exchangeIn.apply(admit(request, route, token));
                pool.execute(() -> exchange.start(route.endpoint()));
            } catch (HttpStatusException e) {
                exchangeIn.apply(api).send(e.reply());
            } catch (RuntimeException | Error bug) {
                callback.failed(bug);
            }
        });
        return true;
    }

    private Bulkhead admit(Request request, Routes.Route route, String token) {
        TokenScope scope;
        try {
            scope = verifier.verify(token);
        } catch (InvalidTokenException e) {
            throw new HttpStatusException(HttpStatus.UNAUTHORIZED_401, String.valueOf(e.getMessage()));
        } catch (UnavailableException e) {
            throw new HttpStatusException(HttpStatus.SERVICE_UNAVAILABLE_503, String.valueOf(e.getMessage()));
        }
        if (route.scopeRule() == null) {
            throw new HttpStatusException(HttpStatus.FORBIDDEN_403, "this path is closed to scoped tokens");
        }
        new ScopedCaller(scope, route.scopeRule()).attachTo(request);
        return scopes.enter(scope, request);
    }
}
