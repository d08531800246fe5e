package dev.tally.redis;

import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * A server and how to log in to it.
 *
 * @param givenHost its host in the user's URL, or that URL's first if Cluster or Sentinel named the server
 */
record Endpoint(
        HostAndPort address,
        String givenHost,
        boolean tls,
        @Nullable String user,
        @Nullable String password,
        int database) {

    static Endpoint of(RedisUrl url, HostAndPort address) {
        HostAndPort given =
                url.addresses().contains(address) ? address : url.addresses().get(0);
        return new Endpoint(address, given.getHost(), url.tls(), url.user(), url.password(), url.database());
    }

    Endpoint anonymous() {
        return new Endpoint(address, givenHost, tls, null, null, database);
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
