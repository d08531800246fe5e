package dev.tally.http.token;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that scoped tokens may be signed with. It prints without them.
 *
 * @param secrets for HS256; the first one signs
 * @param jwks where the public keys for RS256 and ES256 are published
 */
public record TokenKeys(List<String> secrets, @Nullable URI jwks) {
    public static final TokenKeys NONE = new TokenKeys(List.of(), null);
    /** RFC 7518 asks for a key as long as the hash. */
    public static final int MIN_SECRET_BYTES = 32;

    public boolean isEmpty() {
        return secrets.isEmpty() && jwks == null;
    }

    @Override
    public String toString() {
        return secrets.size() + " secrets" + (jwks == null ? "" : " and a JWKS address");
    }
}
