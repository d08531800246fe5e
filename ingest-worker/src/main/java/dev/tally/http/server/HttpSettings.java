package dev.tally.http.server;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where to listen. It prints without the token.
 *
 * @param port 0 takes any free one
 * @param drain how long to go on answering after a stop, while a load balancer turns away
 */
public record HttpSettings(String host, int port, @Nullable String token, Duration drain) {
    public HttpSettings(String host, int port, @Nullable String token) {
        this(host, port, token, Duration.ZERO);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
