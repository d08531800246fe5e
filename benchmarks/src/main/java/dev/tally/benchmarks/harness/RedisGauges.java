package dev.tally.benchmarks.harness;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/**
 * One reading of INFO.
 *
 * @param changes grows with every write, as snapshots are off
 * @param cpuSeconds of all threads, and of the children that have finished rewriting the append-only file
 */
public record RedisGauges(long changes, double cpuSeconds, long usedMemory, long residentMemory, boolean busyWithDisk) {
    public static long changes(Jedis redis) {
        return changes(parse(redis.info("persistence")));
    }

    private static long changes(Properties info) {
        return Long.parseLong(info.getProperty("rdb_changes_since_last_save"));
    }

    private static Properties parse(String text) {
        Properties info = new Properties();
        try {
            info.load(new StringReader(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return info;
    }

    public static RedisGauges read(Jedis redis) {
        Properties info = parse(redis.info());
        return new RedisGauges(
                changes(info),
                Stream.of("sys", "user", "sys_children", "user_children")
                        .mapToDouble(part -> Double.parseDouble(info.getProperty("used_cpu_" + part)))
                        .sum(),
                Long.parseLong(info.getProperty("used_memory")),
                Long.parseLong(info.getProperty("used_memory_rss")),
                Stream.of("loading", "aof_rewrite_in_progress", "aof_rewrite_scheduled")
                        .anyMatch(flag -> "1".equals(info.getProperty(flag))));
    }
}
