package dev.tally.redis;

import dev.tally.support.DaemonThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** The one path to the servers, whatever their topology. It connects when first used. */
public final class Redis implements ScriptRunner, AutoCloseable {
    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration RETRY_BACKOFF = Duration.ofMillis(20);

    private final RedisSettings settings;
    private final ConnectionPool pool;
    private final List<RedisDeployment> deployments;
    private final ExecutorService senders = Executors.newCachedThreadPool(new DaemonThreadFactory("tally-redis"));

    private final Map<RedisSettings, Redis> others = new ConcurrentHashMap<>();
    private volatile boolean transactionsDenied;

    public Redis(RedisSettings settings) {
        this.settings = settings;
        pool = new ConnectionPool(settings.tls());
        deployments = settings.urls().stream()
                .map(url -> new RedisDeployment(url, pool))
                .toList();
    }

    @Override
    public List<String> deployments() {
        return settings.urls().stream().map(RedisUrl::toString).toList();
    }

    @Override
    public List<String> urls() {
        return settings.urls().stream().map(RedisUrl::withoutCredentials).toList();
    }

    /** A server that is not among these takes the first one's credentials. */
    @Override
    public ScriptRunner at(List<String> urls, boolean ranged) {
        List<RedisUrl> wanted = urls.stream()
                .map(url -> urls().contains(url)
                        ? settings.urls().get(urls().indexOf(url))
                        : RedisUrl.parse(url).withCredentialsOf(settings.urls().get(0)))
                .toList();
        RedisSettings other = new RedisSettings(wanted, ranged, settings.tls());
        return other.equals(settings) ? this : others.computeIfAbsent(other, Redis::new);
    }

    @Override
    public boolean ranged() {
        return settings.ranged();
    }

    @Override
    public List<Object> run(List<ScriptCall> calls) {
        Object[] replies = new Object[calls.size()];
        List<Integer> pending = IntStream.range(0, calls.size()).boxed().toList();
        long deadline = 0;
        for (int round = 0; !pending.isEmpty(); round++) {
            if (round == 1) {
                deadline = System.nanoTime() + RETRY_TIMEOUT.toNanos();
            } else if (round > 1) {
                LockSupport.parkNanos(RETRY_BACKOFF.toNanos());
            }
            sendToAll(calls, pending, replies, round > 0 && System.nanoTime() - deadline > 0);
            pending = pending.stream()
                    .filter(index -> replies[index] instanceof JedisDataException)
                    .toList();
        }
        return Arrays.asList(replies);
    }

    private void sendToAll(List<ScriptCall> calls, List<Integer> pending, Object[] replies, boolean lastRound) {
        Map<Endpoint, List<Integer>> byServer = new LinkedHashMap<>();
        for (int index : pending) {
            ScriptCall call = calls.get(index);
            Endpoint server =
                    deployments.get(call.deployment()).primaryOf(call.keys().get(0));
            byServer.computeIfAbsent(server, unused -> new ArrayList<>()).add(index);
        }
        if (byServer.size() == 1) {
            byServer.forEach((server, indexes) -> send(server, calls, indexes, replies, lastRound));
            return;
        }
        join(CompletableFuture.allOf(byServer.entrySet().stream()
                .map(share -> CompletableFuture.runAsync(
                        () -> send(share.getKey(), calls, share.getValue(), replies, lastRound), senders))
                .toArray(CompletableFuture[]::new)));
    }

    @Override
    public <T> Supplier<T> runAsync(Supplier<T> work) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(work, senders);
        return () -> join(result);
    }

    private static <T> T join(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Leaves a transient error as the reply, unless this is the last round, and throws for any other. */
    private void send(
            Endpoint server, List<ScriptCall> calls, List<Integer> indexes, Object[] replies, boolean lastRound) {
        List<ScriptCall> share = indexes.stream().map(calls::get).toList();
        try {
            List<Object> answers = pool.with(server, connection -> connection.pipeline(share));
            for (int i = 0; i < answers.size(); i++) {
                replies[indexes.get(i)] = answers.get(i);
                if (answers.get(i) instanceof JedisDataException error) {
                    if (lastRound || !RedisFailures.isTransient(error)) {
                        throw error;
                    }
                    deployments.forEach(RedisDeployment::invalidate);
                }
            }
        } catch (JedisException e) {
            invalidateTopology(server);
            throw RedisFailures.explain(server, e);
        }
    }

    @Override
    public Optional<List<?>> readAtOnce(int deployment, String key, List<ReadCommand> lookups) {
        if (transactionsDenied) {
            return Optional.empty();
        }
        Endpoint server = deployments.get(deployment).primaryOf(key);
        List<Object> replies;
        try {
            replies = pool.with(server, connection -> connection.transact(lookups));
        } catch (JedisException e) {
            invalidateTopology(server);
            throw RedisFailures.explain(server, e);
        }
        Object last = replies.get(replies.size() - 1);
        if (last instanceof List<?> results) {
            return results.stream().anyMatch(JedisException.class::isInstance)
                    ? Optional.empty()
                    : Optional.of(results);
        }
        if (Stream.of(replies.get(0), last)
                .anyMatch(reply -> String.valueOf(reply).contains("NOPERM"))) {
            transactionsDenied = true;
        }
        return Optional.empty();
    }

    private void invalidateTopology(Endpoint server) {
        pool.closeIdle(server);
        deployments.forEach(deployment -> deployment.suspect(server));
    }

    @Override
    public List<ServerInfo> primaries() {
        List<ServerInfo> infos = new ArrayList<>();
        for (Endpoint server : deployments.stream()
                .flatMap(deployment -> deployment.primaries().stream())
                .distinct()
                .toList()) {
            try {
                infos.add(RedisDeployment.info(pool, server));
            } catch (JedisException e) {
                invalidateTopology(server);
                throw RedisFailures.explain(server, e);
            }
        }
        return infos;
    }

    @Override
    public void scanKeys(String pattern, ObjIntConsumer<List<String>> visitor) {
        for (int deployment = 0; deployment < deployments.size(); deployment++) {
            for (Endpoint server : deployments.get(deployment).primaries()) {
                String cursor = "0";
                do {
                    // The cursor stands where other commands have their key.
                    ScriptCall scan = new ScriptCall(
                            deployment,
                            Script.command("SCAN"),
                            List.of(cursor),
                            () -> Resp.arguments("MATCH", pattern, "COUNT", 1_000));
                    Object[] replies = new Object[1];
                    send(server, List.of(scan), List.of(0), replies, true);
                    ReplyReader page = new ReplyReader(replies[0]);
                    cursor = page.text();
                    visitor.accept(page.list().stream().map(Resp::text).toList(), deployment);
                } while (!cursor.equals("0"));
            }
        }
    }

    @Override
    public void close() {
        others.values().forEach(Redis::close);
        senders.shutdown();
        pool.close();
    }
}
