package dev.tally.http.server;

import dev.tally.http.token.TokenScope;
import dev.tally.support.HeapBudget;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/**
 * Gives scoped tokens a part of the API's bulkhead, and each scope a part of that. It goes by scope and not by token, as
 * a customer gets a new token whenever a page loads.
 */
final class ScopeBulkheads {
    static final int THREADS_PER_SCOPE = 2;
    static final int REQUESTS_PER_SCOPE = 32;
    private static final int THREADS = 24;

    private static final class Share {
        final Bulkhead bulkhead;
        int requests;

        Share(Bulkhead bulkhead) {
            this.bulkhead = bulkhead;
        }
    }

    private final Bulkhead all;
    /** Only scopes with a request under way. */
    private final Map<TokenScope, Share> shares = new HashMap<>();

    ScopeBulkheads(Bulkhead api) {
        all = api.part(THREADS, HeapBudget.REQUESTS / 2);
    }

    /** Counts the request against its scope until its last byte is sent. */
    Bulkhead enter(TokenScope scope, Request request) {
        Share share = add(scope);
        Request.addCompletionListener(request, failure -> remove(scope, share));
        return share.bulkhead;
    }

    private synchronized Share add(TokenScope scope) {
        Share share = shares.computeIfAbsent(
                scope, unused -> new Share(all.part(THREADS_PER_SCOPE, HeapBudget.REQUESTS / 8)));
        if (share.requests == REQUESTS_PER_SCOPE) {
            throw new HttpStatusException(
                    HttpStatus.TOO_MANY_REQUESTS_429, "a scope may have " + REQUESTS_PER_SCOPE + " requests under way");
        }
        share.requests++;
        return share;
    }

    private synchronized void remove(TokenScope scope, Share share) {
        if (--share.requests == 0) {
            shares.remove(scope);
        }
    }
}
