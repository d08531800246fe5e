package dev.tally.http.server;

import dev.tally.http.token.TokenKeys;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where to listen, and for whom. It prints without the token.
 *
 * @param port 0 takes any free one
 * @param drain how long to go on answering after a stop, while a load balancer turns away
 * @param origins whose pages may call the API with a token, as browsers write them; {@code *} for any
 */
public record HttpSettings(
        String host, int port, @Nullable String token, Duration drain, TokenKeys keys, List<String> origins) {
    public HttpSettings(String host, int port, @Nullable String token, Duration drain) {
        this(host, port, token, drain, TokenKeys.NONE, List.of());
    }

    public HttpSettings(String host, int port, @Nullable String token) {
        this(host, port, token, Duration.ZERO);
    }

    public HttpSettings with(TokenKeys keys, List<String> origins) {
        return new HttpSettings(host, port, token, drain, keys, origins);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
