package dev.tally.redis;

import dev.tally.fault.SettingException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * A parsed {@code --redis} value. It prints without its credentials.
 *
 * @param primaryName set if the addresses are Sentinels, which watch a primary of this name
 */
public record RedisUrl(
        List<HostAndPort> addresses,
        boolean tls,
        @Nullable String user,
        @Nullable String password,
        @Nullable String primaryName,
        int database) {

    // java.net.URI takes neither a list of hosts nor the unescaped passwords that people paste.
    private static final Pattern URL = Pattern.compile("redis(?<tls>s)?(?<sentinel>-sentinel)?://"
            + "(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?(?<hosts>[^/@]+)(?:/(?<path>[^/@]*))?");
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

    public static RedisUrl parse(String text) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw wrong();
        }
        boolean sentinel = url.group("sentinel") != null;
        List<HostAndPort> addresses = new ArrayList<>();
        for (String host : url.group("hosts").split(",", -1)) {
            addresses.add(address(host, sentinel ? 26379 : 6379));
        }
        String path = Objects.requireNonNullElse(url.group("path"), "");
        if (sentinel ? path.isEmpty() : !path.matches("\\d{0,4}")) {
            throw wrong();
        }
        return new RedisUrl(
                List.copyOf(addresses),
                url.group("tls") != null,
                unescape(url.group("user")),
                unescape(url.group("password")),
                sentinel ? path : null,
                sentinel || path.isEmpty() ? 0 : Integer.parseInt(path));
    }

    private static HostAndPort address(String text, int defaultPort) {
        Matcher address = ADDRESS.matcher(text);
        if (!address.matches()) {
            throw wrong();
        }
        int port = address.group(3) == null ? defaultPort : Integer.parseInt(address.group(3));
        if (port < 1 || port > 65_535) {
            throw wrong();
        }
        return new HostAndPort(Objects.requireNonNullElse(address.group(1), address.group(2)), port);
    }

    private static @Nullable String unescape(@Nullable String text) {
        if (text == null || text.isEmpty()) {
            return null;
        }
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw new SettingException("--redis: write a % in the user or password as %25");
        }
    }

    // The text is left out, as it may hold a password.
    private static SettingException wrong() {
        return new SettingException("--redis must look like redis://[user:password@]host[:port][/db], rediss://..."
                + " or redis-sentinel://host:port,host:port/name");
    }

    /** A text that {@link #parse} takes. */
    public String withoutCredentials() {
        String hosts = addresses.stream()
                .map(each -> (each.getHost().contains(":") ? "[" + each.getHost() + "]" : each.getHost()) + ":"
                        + each.getPort())
                .collect(Collectors.joining(","));
        return (tls ? "rediss" : "redis") + (primaryName == null ? "" : "-sentinel") + "://" + hosts + "/"
                + (primaryName == null ? String.valueOf(database) : primaryName);
    }

    RedisUrl withCredentialsOf(RedisUrl other) {
        return new RedisUrl(addresses, tls, other.user, other.password, primaryName, database);
    }

    @Override
    public String toString() {
        return addresses.stream().map(HostAndPort::toString).collect(Collectors.joining(","))
                + (primaryName == null ? "" : "/" + primaryName);
    }
}
