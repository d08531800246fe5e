package dev.tally.http;

import org.jspecify.annotations.Nullable;

/**
 * Where to listen. It prints without the token.
 *
 * @param port 0 takes any free one
 */
public record HttpSettings(String host, int port, @Nullable String token) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
