package dev.tally.redis;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Finds the primaries behind one URL: a lone server, the one that Sentinels name, or those of a Cluster. */
final class RedisDeployment {
    /** A demoted primary takes writes until it is told, so the Sentinels are asked again this often. */
    private static final Duration SENTINEL_INTERVAL = Duration.ofSeconds(1);

    private static final int OLDEST_MAJOR_VERSION = 7;

    private final RedisUrl url;
    private final ConnectionPool pool;
    private final List<HostAndPort> contacts;
    private final AtomicReference<@Nullable HostAndPort> suspected = new AtomicReference<>();
    private volatile NavigableMap<Integer, Endpoint> primaryByFirstSlot = new TreeMap<>();
    private volatile boolean stale = true;
    private volatile long askedNanos;
    private @Nullable RuntimeException lastFailure;

    RedisDeployment(RedisUrl url, ConnectionPool pool) {
        this.url = url;
        this.pool = pool;
        this.contacts = new ArrayList<>(url.addresses());
    }

    Endpoint primaryOf(String key) {
        NavigableMap<Integer, Endpoint> primaries = current();
        // A slot that has no owner goes to any node, which says why.
        Map.Entry<Integer, Endpoint> owner = primaries.floorEntry(JedisClusterCRC16.getSlot(key));
        return (owner == null ? primaries.firstEntry() : owner).getValue();
    }

    List<Endpoint> primaries() {
        return current().values().stream().distinct().toList();
    }

    void invalidate() {
        stale = true;
    }

    /** Another contact is asked next: a node that is cut off from its peers would name the old primary for good. */
    void suspect(Endpoint server) {
        suspected.set(server.address());
        stale = true;
    }

    private NavigableMap<Integer, Endpoint> current() {
        long now = System.nanoTime();
        if (stale || (url.primaryName() != null && now - askedNanos > SENTINEL_INTERVAL.toNanos())) {
            refresh(now);
        }
        return primaryByFirstSlot;
    }

    private synchronized void refresh(long wantedNanos) {
        // Callers that queued behind an attempt share its outcome, or each would wait out its own timeouts.
        if (askedNanos == 0 || askedNanos - wantedNanos < 0) {
            lastFailure = askContacts();
            askedNanos = System.nanoTime();
        }
        if (stale && lastFailure != null) {
            throw lastFailure;
        }
    }

    private @Nullable RuntimeException askContacts() {
        HostAndPort failed = suspected.getAndSet(null);
        if (failed != null) {
            Collections.rotate(contacts, contacts.indexOf(failed) == 1 ? -2 : -1);
        }
        RuntimeException failure = null;
        for (int tried = 0; tried < contacts.size(); tried++) {
            Endpoint contact = Endpoint.of(url, contacts.get(0));
            try {
                String primaryName = url.primaryName();
                primaryByFirstSlot = primaryName == null ? askServer(contact) : askSentinel(contact, primaryName);
                stale = false;
                return null;
            } catch (JedisException e) {
                failure = RedisFailures.explain(contact, e);
            } catch (TallyException e) {
                failure = e;
            }
            Collections.rotate(contacts, -1);
        }
        // With no Sentinel to ask, the primary last named is the best guess.
        stale &= url.primaryName() == null || primaryByFirstSlot.isEmpty();
        return failure;
    }

    private NavigableMap<Integer, Endpoint> askServer(Endpoint contact) {
        ServerInfo info = info(pool, contact);
        if (info.mode().equals("sentinel")) {
            throw new SettingException(contact + " is a Sentinel: use --redis redis-sentinel://" + contact + "/NAME");
        }
        if (!info.isCluster()) {
            return new TreeMap<>(Map.of(0, contact));
        }
        NavigableMap<Integer, Endpoint> primaries = new TreeMap<>();
        Object slots =
                pool.with(contact, connection -> connection.ask(new CommandArguments(Command.CLUSTER).add("SLOTS")));
        for (Object entry : (List<?>) slots) {
            List<?> range = (List<?>) entry;
            for (Object node : range.subList(2, range.size())) {
                HostAndPort address = nodeAddress((List<?>) node, contact);
                primaries.putIfAbsent(((Long) range.get(0)).intValue(), Endpoint.of(url, address));
                if (!contacts.contains(address)) {
                    contacts.add(address);
                }
            }
        }
        if (primaries.isEmpty()) {
            throw new UnavailableException("The Redis Cluster node at " + contact + " knows of no slots");
        }
        return primaries;
    }

    // A node that gives no host means the one by which it was reached.
    private static HostAndPort nodeAddress(List<?> node, Endpoint contact) {
        String host = BuilderFactory.STRING.build(node.get(0));
        return new HostAndPort(
                host == null || host.isEmpty() ? contact.address().getHost() : host, ((Long) node.get(1)).intValue());
    }

    private NavigableMap<Integer, Endpoint> askSentinel(Endpoint sentinel, String primaryName) {
        CommandArguments question = new CommandArguments(Command.SENTINEL)
                .add("get-master-addr-by-name")
                .add(primaryName);
        Object reply;
        try {
            reply = pool.with(sentinel, connection -> connection.ask(question));
        } catch (JedisException e) {
            // Sentinels are often left open while the servers behind them have a password.
            if (sentinel.password() == null
                    || !(e instanceof JedisAccessControlException || RedisFailures.isNeedlessAuth(e))) {
                throw e;
            }
            reply = pool.with(sentinel.anonymous(), connection -> connection.ask(question));
        }
        List<String> address = BuilderFactory.STRING_LIST.build(reply);
        if (address == null) {
            throw new SettingException("The Sentinel at " + sentinel + " knows no primary named " + primaryName);
        }
        return new TreeMap<>(Map.of(
                0, Endpoint.of(url, new HostAndPort(address.get(0), Integer.parseInt(address.get(1))))));
    }

    static ServerInfo info(ConnectionPool pool, Endpoint server) {
        Object reply = pool.with(server, connection -> connection.ask(new CommandArguments(Command.INFO)));
        ServerInfo info = ServerInfo.parse(server.toString(), BuilderFactory.STRING.build(reply));
        if (info.has("dragonfly_version")) {
            throw new SettingException("The server at " + server + " is Dragonfly, which forbids scripts the keys"
                    + " that they do not declare: use Redis or Valkey");
        }
        String version = info.text("redis_version");
        if (version.matches("\\d\\..*") && version.charAt(0) - '0' < OLDEST_MAJOR_VERSION) {
            throw new SettingException("Redis at " + server + " is version " + version + "; Tally needs 7.0 or later");
        }
        return info;
    }
}
