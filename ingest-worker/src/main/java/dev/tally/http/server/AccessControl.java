package dev.tally.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Decides who may read counts or send events. */
public final class AccessControl {
    private static final String BEARER = "Bearer ";
    private static final Pattern NOT_FROM_DNS = Pattern.compile("(?i)[\\d.]+|\\[[\\da-f:.]+]|(.+\\.)?localhost\\.?");

    private AccessControl() {}

    /** For a caller who needs every right. Scoped tokens play no part. */
    public static void check(Request request, HttpSettings settings) {
        String token = settings.token();
        if (token != null) {
            if (!hasToken(request, token)) {
                throw missingToken();
            }
            return;
        }
        // A web page can point its own name at 127.0.0.1, and so read a loopback server through the browser.
        String host = Request.getServerName(request);
        if (!host.equalsIgnoreCase(settings.host())
                && !NOT_FROM_DNS.matcher(host).matches()) {
            throw new HttpStatusException(
                    HttpStatus.FORBIDDEN_403, "without --token, the Host header must be localhost or an IP address");
        }
    }

    /**
     * What the request offers as a scoped token, or null if it has the server's own token. Only a scoped one may stand in
     * the URL, which browsers and proxies record.
     */
    static @Nullable String scopedToken(Request request, HttpSettings settings) {
        if (settings.token() != null && hasToken(request, settings.token())) {
            return null;
        }
        String offered = bearer(request);
        if (offered == null) {
            offered = Parameters.accessToken(request);
        }
        if (offered == null) {
            throw missingToken();
        }
        return offered;
    }

    private static HttpStatusException missingToken() {
        return new HttpStatusException(HttpStatus.UNAUTHORIZED_401, "send the token as Authorization: Bearer TOKEN");
    }

    private static boolean hasToken(Request request, String token) {
        String offered = bearer(request);
        return offered != null && MessageDigest.isEqual(offered.getBytes(UTF_8), token.getBytes(UTF_8));
    }

    private static @Nullable String bearer(Request request) {
        String header = request.getHeaders().get(HttpHeader.AUTHORIZATION);
        return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? header.substring(BEARER.length()).strip()
                : null;
    }
}
