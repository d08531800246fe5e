package dev.tally.local;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testcontainers.containers.GenericContainer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** One real Redis server, with the append-only file on. Options are the server's own: {@code "--maxmemory", "8mb"}. */
public final class LocalRedis extends LocalServer {
    private static final List<String> DEFAULTS =
            List.of("--save", "", "--appendonly", "yes", "--repl-diskless-sync-delay", "0");
    private static final String SERVER_VARIABLE = "TEST_REDIS_SERVER";
    private static final int TIMEOUT_MILLIS = 30_000;

    private LocalRedis(int port, Path directory, List<String> command) {
        super(port, directory, command);
    }

    private LocalRedis(GenericContainer<?> container) {
        super(container);
    }

    /** Returns once the server listens. After a restart it may then still be loading. */
    public static LocalRedis start(String... options) {
        boolean namesFiles = Stream.of(options).anyMatch(option -> option.startsWith(File.separator));
        if (!namesFiles && (Containers.requested() || executable().isEmpty())) {
            return new LocalRedis(Containers.redis(withDefaults(options)));
        }
        return startProcess(options);
    }

    /** For a server that others must reach, or that will be signalled. */
    static LocalRedis startProcess(String... options) {
        return launch("", withDefaults(options));
    }

    static LocalRedis startSentinel(String config) {
        return launch(config, List.of("--sentinel"));
    }

    /** Starts a replica of this server, and waits until it is in step. */
    public LocalRedis startReplica(String... options) {
        LocalRedis replica = startProcess(
                Stream.concat(Stream.of("--replicaof", Ports.HOST, Integer.toString(port())), Stream.of(options))
                        .toArray(String[]::new));
        replica.await("is in step", LocalRedis::inStep);
        // A link is up as much as a second before the primary begins to send its writes.
        awaitReplicatedTo(replica);
        return replica;
    }

    /** Waits until the replica has all that this server has written so far. */
    public void awaitReplicatedTo(LocalRedis replica) {
        try (Jedis redis = connect()) {
            // Goes to the replica like a write, and leaves no key.
            redis.publish("replication", "mark");
            long written = replicationOffset(redis);
            replica.await("has caught up", copy -> replicationOffset(copy) >= written);
        }
    }

    private static long replicationOffset(Jedis redis) {
        return Long.parseLong(redis.info("replication").replaceFirst("(?s).*\\smaster_repl_offset:(\\d+).*", "$1"));
    }

    public String url() {
        return "redis://" + address();
    }

    /** A new connection, for the caller to close. */
    public Jedis connect() {

        return new Jedis(
                new HostAndPort(Ports.HOST, port()),
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .timeoutMillis(TIMEOUT_MILLIS)
                        .build());
    }

    public boolean isPrimary() {
        return satisfies(redis -> redis.info("replication").contains("role:master"));
    }

    /** Waits until the server answers and the condition holds. */
    public void await(String what, Predicate<Jedis> condition) {
        Wait.until(this + " " + what, () -> satisfies(condition));
    }

    static boolean inStep(Jedis replica) {
        return replica.info("replication").contains("master_link_status:up");
    }

    private boolean satisfies(Predicate<Jedis> condition) {
        try (Jedis redis = connect()) {
            return condition.test(redis);
        } catch (JedisException notYet) {
            return false;
        }
    }

    @Override
    boolean isReady() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    private static LocalRedis launch(String config, List<String> options) {
        Path server = executable()
                .filter(found -> !Containers.requested())
                .orElseThrow(() -> Containers.needsProcess("this Redis set-up"));
        Path directory = Scratch.directory("redis");
        Path file = directory.resolve("redis.conf");
        try {
            Files.writeString(file, config);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        int port = Ports.free();
        List<String> command = new ArrayList<>(List.of(server.toString(), file.toString()));
        command.addAll(List.of("--bind", Ports.HOST, "--port", Integer.toString(port), "--dir", directory.toString()));
        command.addAll(options);
        LocalRedis redis = new LocalRedis(port, directory, command);
        redis.launch();
        redis.awaitReady();
        return redis;
    }

    private static List<String> withDefaults(String... options) {
        return Stream.concat(DEFAULTS.stream(), Stream.of(options)).toList();
    }

    /** The program that {@code TEST_REDIS_SERVER} names, which must exist, or else either kind. */
    private static Optional<Path> executable() {
        String chosen = System.getenv().getOrDefault(SERVER_VARIABLE, "");
        if (chosen.isEmpty()) {
            return findOnPath(List.of("redis-server", "valkey-server"));
        }
        return Optional.of(findOnPath(List.of(chosen))
                .orElseThrow(
                        () -> new IllegalStateException(SERVER_VARIABLE + " is " + chosen + ", which is not on PATH")));
    }

    private static Optional<Path> findOnPath(List<String> names) {
        String path = System.getenv().getOrDefault("PATH", "");
        return names.stream()
                .flatMap(name ->
                        Pattern.compile(File.pathSeparator).splitAsStream(path).map(dir -> Path.of(dir, name)))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
