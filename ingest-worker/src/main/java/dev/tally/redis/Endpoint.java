package dev.tally.redis;

import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** A server and how to log in to it. */
record Endpoint(
        HostAndPort address,
        boolean tls,
        @Nullable String user,
        @Nullable String password,
        int database) {

    static Endpoint of(RedisUrl url, HostAndPort address) {
        return new Endpoint(address, url.tls(), url.user(), url.password(), url.database());
    }

    Endpoint anonymous() {
        return new Endpoint(address, tls, null, null, database);
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
