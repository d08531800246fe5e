package dev.tally.benchmarks.harness;

import dev.tally.local.LocalRedis;
import java.util.concurrent.Callable;
import redis.clients.jedis.Jedis;

/** Brings a server's append-only file to the state that it has after a rewrite. */
public final class AppendOnlyFile {
    private AppendOnlyFile() {}

    /** Runs a bulk load with the file off, and then writes it once. */
    public static <T> T bypass(LocalRedis server, Callable<T> load) throws Exception {
        turn(server, "no");
        T result = load.call();
        turn(server, "yes");
        return result;
    }

    public static void rewrite(LocalRedis server) {
        turn(server, "no");
        turn(server, "yes");
    }

    /** Kills the server, and gives the seconds from starting it again until it has loaded the file. */
    public static double restart(LocalRedis server) {
        server.kill();
        long stopped = System.nanoTime();
        server.restart();
        awaitDisk(server);
        return (System.nanoTime() - stopped) / 1e9;
    }

    private static void turn(LocalRedis server, String on) {
        try (Jedis redis = server.connect()) {
            redis.configSet("appendonly", on);
        }
        awaitDisk(server);
    }

    private static void awaitDisk(LocalRedis server) {
        server.await("is done with its file", redis -> !RedisGauges.read(redis).busyWithDisk());
    }
}
