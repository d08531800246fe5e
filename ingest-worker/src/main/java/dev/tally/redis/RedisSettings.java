package dev.tally.redis;

import dev.tally.support.Tls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the shards are.
 *
 * @param urls one server, Sentinel set or Cluster; or several, over which the shards are partitioned
 * @param ranged whether each URL holds one id range's block of shards, rather than every n-th shard
 * @param tls null for the JVM's own
 */
public record RedisSettings(
        List<RedisUrl> urls, boolean ranged, @Nullable Tls tls) {}
