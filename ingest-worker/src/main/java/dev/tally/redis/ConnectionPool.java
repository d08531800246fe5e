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
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Lends connections, at most one for each thread that is calling, and disconnects those that stall. */
final class ConnectionPool implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

    private final Map<Endpoint, Deque<RedisConnection>> idle = new ConcurrentHashMap<>();
    private final Set<RedisConnection> inUse = ConcurrentHashMap.newKeySet();
    private final RepeatingTask watchdog;
    private final @Nullable SSLSocketFactory socketFactory;
    private volatile boolean closed;

    ConnectionPool(@Nullable Tls tls) {
        socketFactory = tls == null ? null : tls.context().getSocketFactory();
        // A socket's timeout covers reads only, and a write to a frozen server would block for good.
        watchdog = new RepeatingTask("tally-redis-watchdog", WATCH_INTERVAL, WATCH_INTERVAL, this::disconnectStalled);
    }

    private void disconnectStalled() {
        inUse.stream()
                .filter(connection ->
                        connection.stalledNanos() > STALL_TIMEOUT.plusSeconds(1).toNanos())
                .forEach(RedisConnection::disconnect);
    }

    <T> T with(Endpoint endpoint, Function<RedisConnection, T> work) {
        RedisConnection pooled = idleAt(endpoint).poll();
        if (pooled != null) {
            try {
                return use(endpoint, pooled, work);
            } catch (JedisConnectionException e) {
                // The server may have closed it while it lay idle, unless it is the server that is silent.
                if (pooled.stalledNanos() > CONNECT_TIMEOUT.toNanos()) {
                    throw e;
                }
            }
        }
        return use(endpoint, connect(endpoint), work);
    }

    /** The next call connects afresh, and so looks the name up again. */
    void closeIdle(Endpoint endpoint) {
        Deque<RedisConnection> connections = idleAt(endpoint);
        for (RedisConnection connection = connections.poll(); connection != null; connection = connections.poll()) {
            connection.disconnect();
        }
    }

    private <T> T use(Endpoint endpoint, RedisConnection connection, Function<RedisConnection, T> work) {
        connection.noteProgress();
        inUse.add(connection);
        try {
            T result = work.apply(connection);
            inUse.remove(connection);
            idleAt(endpoint).push(connection);
            // A call that was under way at the close may have connected since.
            if (closed) {
                closeIdle(endpoint);
            }
            return result;
        } catch (RuntimeException e) {
            inUse.remove(connection);
            connection.disconnect();
            closeIdle(endpoint);
            throw e;
        }
    }

    private Deque<RedisConnection> idleAt(Endpoint endpoint) {
        return idle.computeIfAbsent(endpoint, unused -> new ConcurrentLinkedDeque<>());
    }

    private RedisConnection connect(Endpoint endpoint) {
        JedisClientConfig config = DefaultJedisClientConfig.builder()
                .serverDefaultProtocol()
                .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                .connectionTimeoutMillis((int) CONNECT_TIMEOUT.toMillis())
                .socketTimeoutMillis((int) STALL_TIMEOUT.toMillis())
                .user(endpoint.user())
                .password(endpoint.password())
                .database(endpoint.database())
                .build();
        JedisSocketFactory sockets = new DefaultJedisSocketFactory(endpoint.address(), config);
        if (endpoint.tls()) {
            sockets = new TlsSocketFactory(
                    sockets,
                    socketFactory == null ? (SSLSocketFactory) SSLSocketFactory.getDefault() : socketFactory,
                    endpoint);
        }
        return new RedisConnection(new Connection(sockets, config));
    }

    @Override
    public void close() {
        closed = true;
        watchdog.close();
        inUse.forEach(RedisConnection::disconnect);
        idle.keySet().forEach(this::closeIdle);
    }
}
