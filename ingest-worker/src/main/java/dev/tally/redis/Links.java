package dev.tally.redis;

import dev.tally.support.RepeatingTask;
import dev.tally.support.Tls;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Function;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Lends connections, at most one for each thread that is calling, and cuts those that stall. */
final class Links implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

    private final Map<Endpoint, Deque<Link>> idle = new ConcurrentHashMap<>();
    private final Set<Link> lent = ConcurrentHashMap.newKeySet();
    private final RepeatingTask watchdog;
    private final @Nullable SSLSocketFactory trust;
    private volatile boolean closed;

    Links(@Nullable Tls tls) {
        trust = tls == null ? null : tls.context().getSocketFactory();
        // A socket's timeout covers reads only, and a write to a frozen server would block for good.
        watchdog = new RepeatingTask("tally-redis-watchdog", WATCH_INTERVAL, WATCH_INTERVAL, this::cutStalled);
    }

    private void cutStalled() {
        lent.stream()
                .filter(link ->
                        link.stalledNanos() > STALL_TIMEOUT.plusSeconds(1).toNanos())
                .forEach(Link::cut);
    }

    <T> T with(Endpoint endpoint, Function<Link, T> work) {
        Link kept = idleAt(endpoint).poll();
        if (kept != null) {
            try {
                return lend(endpoint, kept, work);
            } catch (JedisConnectionException e) {
                // The server may have closed it while it lay idle, unless it is the server that is silent.
                if (kept.stalledNanos() > CONNECT_TIMEOUT.toNanos()) {
                    throw e;
                }
            }
        }
        return lend(endpoint, connect(endpoint), work);
    }

    /** The next call connects afresh, and so looks the name up again. */
    void forget(Endpoint endpoint) {
        Deque<Link> links = idleAt(endpoint);
        for (Link link = links.poll(); link != null; link = links.poll()) {
            link.cut();
        }
    }

    private <T> T lend(Endpoint endpoint, Link link, Function<Link, T> work) {
        link.noteProgress();
        lent.add(link);
        try {
            T result = work.apply(link);
            lent.remove(link);
            idleAt(endpoint).push(link);
            // A call that was under way at the close may have connected since.
            if (closed) {
                forget(endpoint);
            }
            return result;
        } catch (RuntimeException e) {
            lent.remove(link);
            link.cut();
            forget(endpoint);
            throw e;
        }
    }

    private Deque<Link> idleAt(Endpoint endpoint) {
        return idle.computeIfAbsent(endpoint, unused -> new ConcurrentLinkedDeque<>());
    }

    @SuppressWarnings("deprecation") // The newer SslOptions take a key store file, where users have PEM.
    private Link connect(Endpoint endpoint) {
        return new Link(new Connection(
                endpoint.address(),
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                        .connectionTimeoutMillis((int) CONNECT_TIMEOUT.toMillis())
                        .socketTimeoutMillis((int) STALL_TIMEOUT.toMillis())
                        .user(endpoint.user())
                        .password(endpoint.password())
                        .database(endpoint.database())
                        .ssl(endpoint.tls())
                        .sslSocketFactory(trust)
                        .build()));
    }

    @Override
    public void close() {
        closed = true;
        watchdog.close();
        lent.forEach(Link::cut);
        idle.keySet().forEach(this::forget);
    }
}
