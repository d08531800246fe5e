package dev.tally.decode;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a schema registry.
 *
 * @param url may hold a user and password
 * @param token a bearer token, which takes their place
 * @param caFile PEM certificates to trust in place of the JVM's
 * @param keyStore a PKCS #12 file with the client's own certificate and key
 */
public record RegistrySettings(
        URI url,
        @Nullable String token,
        @Nullable Path caFile,
        @Nullable Path keyStore,
        @Nullable String keyStorePassword) {

    public RegistrySettings(URI url) {
        this(url, null, null, null, null);
    }

    /** The URL without credentials or a final slash. */
    @Override
    public String toString() {
        String authority = url.getRawAuthority();
        return url.getScheme() + "://" + authority.substring(authority.lastIndexOf('@') + 1)
                + url.getRawPath().replaceFirst("/+$", "");
    }
}
