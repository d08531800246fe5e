package dev.tally.it.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Load;
import dev.tally.it.Tally;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class PartitioningIT extends RedisFixture {
    @Test
    void hashPartitioningSpreadsTheShardsAndRefusesAnyOtherLayout() {
        List<LocalRedis> servers = useServers(3);
        site.inZone("Europe/Berlin").send(1_000);
        site.catchUp();
        assertThat(servers).map(server -> keys(server, "meta").size()).containsExactly(6, 5, 5);

        LocalRedis added = own(LocalRedis.start());
        use(List.of(servers.get(1), servers.get(0), servers.get(2)));
        assertRefused("order", servers.get(0).address(), servers.get(1).address());
        use(List.of(servers.get(0), servers.get(2), servers.get(1)));
        assertRefused("order", servers.get(1).address(), servers.get(2).address());
        use(List.of(servers.get(0), servers.get(1), servers.get(2), added));
        assertRefused("3 server", "list 4");
        use(servers.subList(1, 3));
        assertRefused("3 server", "list 2");
        use(servers);
        site.set("--zone", "Asia/Tokyo").set("--shards", "32");
        assertRefused("zone Europe/Berlin, not Asia/Tokyo", "shards 16, not 32");

        site.set("--zone").set("--shards");
        assertThat(keys(added, "*")).isEmpty();
        assertThat(servers).map(server -> keys(server, "meta").size()).containsExactly(6, 5, 5);
        assertBothReadsExact();

        // By CRC32, the id 1 lies in shard 7, on the second server, and the id 5 in shard 14, on the third.
        String before = site.call("query", "1").out();
        servers.get(2).kill();
        assertThat(site.call("query", "1").assertSuccess().out())
                .isEqualTo(before)
                .contains("view");
        site.call("query", "5")
                .assertFailure(1, "Cannot reach Redis at " + servers.get(2).address());
    }

    private void assertRefused(String... words) {
        site.call("run", "--until-caught-up").assertFailure(2, words);
        site.call("export").assertFailure(2, words);
    }

    @Test
    void rangePartitioningPlacesEachIdAndRejectsThoseOutside(@TempDir Path directory) throws IOException {
        List<LocalRedis> servers = useServers(2);
        Path config = directory.resolve("tally.yaml");
        String table = """
                ranges:
                  - {from: 1, to: %d, redis: "%s"}
                  - {from: %d, to: 199, redis: "%s"}
                """;
        Files.writeString(
                config,
                table.formatted(99, servers.get(0).url(), 100, servers.get(1).url()));
        site.set("--redis").set("--config", config.toString());
        Instant now = Instant.now();
        site.send(views(1, 99, now));
        site.catchUp();
        assertThat(keys(servers.get(0), "live:*")).hasSize(8);
        assertThat(keys(servers.get(1), "live:*")).isEmpty();

        site.send(views(100, 199, now));
        site.sendRecords(Stream.of("0", "200", "sku-7")
                .map(id -> site.record(0, Event.of(id, "view").withTime(now)))
                .toList());
        site.catchUp();

        assertThat(keys(servers.get(1), "live:*")).hasSize(8);
        assertBothReadsExact();
        assertThat(site.deadLetters())
                .map(letter ->
                        new String(letter.headers().lastHeader("tally.detail").value(), UTF_8))
                .containsExactly(
                        "the id 0 lies in none of the ranges",
                        "the id 200 lies in none of the ranges",
                        "the id sku-7 lies in none of the ranges");
        Files.writeString(
                config,
                table.formatted(49, servers.get(0).url(), 50, servers.get(1).url()));
        assertRefused("ranges", "1..99", "1..49");
    }

    private static List<Event> views(int firstId, int lastId, Instant time) {
        return IntStream.rangeClosed(firstId, lastId)
                .mapToObj(id -> Event.of(id, "view").withTime(time).withCount(id))
                .toList();
    }

    /** The steps of docs/guide/redis.md. */
    @Test
    void oneOfManySmallInstancesMovesByReplicationUnderLoad() {
        List<LocalRedis> servers = new ArrayList<>(useServers(8));
        site.send(500);
        site.catchUp();
        expireRecords();
        Tally before = site.start("run");
        try (Load load = site.startLoad(500)) {
            LocalRedis old = servers.get(5);
            LocalRedis moved = own(old.startReplica());
            positions.awaitProgress();
            on(moved, Jedis::replicaofNoOne);
            positions.awaitProgress();

            servers.set(5, moved);
            use(servers);
            site.start("run");
            positions.awaitMembers(2);
            positions.awaitProgress();
            before.stop().assertSuccess();
            old.stop();
        }
        site.awaitExact();
        assertBothReadsExact();
    }
}
