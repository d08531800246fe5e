package dev.tally.it.redis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.archive.Archives;
import dev.tally.it.Counts;
import dev.tally.it.Positions;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** A site with a small store, on servers that the test starts and may break. */
abstract class RedisFixture {
    final Site site = new Site(Shared.kafka())
            .createTopic(2)
            .set("--shards", "16")
            .set("--flush-interval", "20ms")
            .set("-X", "fetch.max.wait.ms=50");
    final Positions positions = new Positions(site);
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    @AfterEach
    final void closeTheSiteBeforeItsServers() throws Exception {
        site.close();
        for (AutoCloseable each : owned) {
            each.close();
        }
    }

    final <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Starts the site's one server. */
    final LocalRedis useServer(String... options) {
        LocalRedis server = own(LocalRedis.start(options));
        use(List.of(server));
        return server;
    }

    final List<LocalRedis> useServers(int count) {
        List<LocalRedis> servers =
                Stream.generate(() -> own(LocalRedis.start())).limit(count).toList();
        use(servers);
        return servers;
    }

    final void use(List<LocalRedis> servers) {
        site.set("--redis", servers.stream().map(LocalRedis::url).toArray(String[]::new));
    }

    final void sendAndAwaitExact(int events) {
        site.send(events);
        site.awaitExact();
    }

    /** One event for each of the ids from 0 up. No worker seals today's, however long it runs. */
    final List<Event> sendViews(int ids, Instant time) {
        List<Event> events = IntStream.range(0, ids)
                .mapToObj(id -> Event.of(id, "view").withTime(time))
                .toList();
        site.send(events);
        return events;
    }

    /** Every counter by {@code export}, and again by a {@code query} for all their entities; and one entity's alone. */
    final void assertBothReadsExact() {
        site.assertExact();
        // The last count of a recount lands a flush before its shard is known to have caught up.
        site.await(() -> site.call("query", "--all").assertSuccess());
        List<String> query = new ArrayList<>(List.of("query", "--format", "jsonl"));
        site.expected().asMap().keySet().stream()
                .map(Counts.Counter::entity)
                .distinct()
                .forEach(query::add);
        List<JsonNode> rows =
                site.call(query.toArray(String[]::new)).assertSuccess().rows();
        Counts.of(rows).assertEqualTo(site.expected());
        String entity = rows.get(0).get("entity").asText();
        assertThat(site.call("query", "--format", "jsonl", entity)
                        .assertSuccess()
                        .rows())
                .isEqualTo(rows.stream()
                        .filter(row -> row.get("entity").asText().equals(entity))
                        .toList());
    }

    /** As Kafka's retention would, after which nothing counted so far can be counted again. */
    final void expireRecords() {
        Archives.trim(site, site.topic());
    }

    final List<String> keys(LocalRedis server, String name) {
        return on(server, redis -> redis.keys(site.name() + ":*:" + name)).stream()
                .sorted()
                .toList();
    }

    static String liveKeyAt(Instant time) {
        return "live:" + DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.ofInstant(time, ZoneOffset.UTC));
    }

    /** The replica gets nothing more, as it can no longer log in to its primary. */
    static void cutOff(LocalRedis replica) {
        on(replica, redis -> redis.configSet(Map.of("masteruser", "nobody", "masterauth", "wrong")));
        on(replica, redis -> redis.clientKill(new ClientKillParams().type(ClientType.MASTER)));
    }

    static <T> T on(LocalRedis server, Function<Jedis, T> command) {
        try (Jedis redis = server.connect()) {
            return command.apply(redis);
        }
    }
}
