package dev.tally.decode.schema;

import dev.tally.support.Tls;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a schema registry.
 *
 * @param url may hold a user and password
 * @param token a bearer token, which takes their place
 */
public record RegistrySettings(URI url, @Nullable String token, Tls tls) {

    public RegistrySettings(URI url) {
        this(url, null, new Tls("--registry", null, null, null));
    }

    /** The URL without credentials or a final slash. */
    @Override
    public String toString() {
        String authority = url.getRawAuthority();
        return url.getScheme() + "://" + authority.substring(authority.lastIndexOf('@') + 1)
                + url.getRawPath().replaceFirst("/+$", "");
    }
}
