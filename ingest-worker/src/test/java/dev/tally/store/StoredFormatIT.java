package dev.tally.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.it.Counts;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.local.LocalRedis;
import dev.tally.mapping.Mapping;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** The fixtures are stores that a worker wrote, as one Redis command a line in Latin-1. They are never rewritten. */
class StoredFormatIT {
    @ParameterizedTest
    @ValueSource(strings = {"day", "hour"})
    void aStoreOfFormatOneOpensWholeAndCanBeSealed(String resolution) throws IOException {
        LocalRedis server = Shared.redis();
        String name = "fixture-" + resolution;
        load(server, "format-1-" + resolution + ".jsonl");
        try (Site site = new Site().set("--name", name);
                Redis redis = new Redis(new RedisSettings(List.of(RedisUrl.parse(server.url())), false, null))) {
            site.counts().assertEqualTo(whatWasSent());
            if (resolution.equals("hour")) {
                assertThat(site.call("query", "123", "--step", "hour", "--format", "csv")
                                .out())
                        .contains("2026-10-25T02:00+02:00\",-7", "2026-10-25T02:00+01:00\"," + (1L << 60));
            }

            Shards shards = Shards.open(redis, new StoreSettings(name, null, null, null, List.of(), null));
            FormatMigration.run(shards);
            try (Jedis raw = server.connect()) {
                assertThat(raw.keys(name + ":*:rare:*")).isEmpty();
            }
            site.counts().assertEqualTo(whatWasSent());
            for (ShardState state : ShardState.ofAll(shards)) {
                assertThat(state.positions().values().stream()
                                .mapToLong(Position::offset)
                                .sum())
                        .isEqualTo(334);
                assertThat(state.mappings().values())
                        .singleElement()
                        .satisfies(text -> assertThat(Mapping.fromJson(text).duplicateWindow())
                                .isEqualTo(20_000));
                new Sealer(shards).seal(state.inventory(), period -> true);
            }
            site.counts().assertEqualTo(whatWasSent());
        }
    }

    private static Counts whatWasSent() {
        Counts counts = new Counts();
        for (String id : List.of("123", "0123", "a b{é}😀")) {
            counts.add("entity", id, "view", "2026-09-30", 3);
            counts.add("entity", id, "view", "2026-10-25", (1L << 60) - 7);
            counts.add("entity", id, "call", "2026-11-02", 1);
        }
        // More series than a sealed and a live hash can name.
        IntStream.range(0, 256).forEach(i -> counts.add("entity", "123", "s" + i, "2026-08-01", 1));
        IntStream.range(0, 66).forEach(i -> counts.add("entity", "123", "l" + i, "2026-11-02", 1));
        return counts;
    }

    static void load(LocalRedis server, String fixture) throws IOException {
        try (Jedis raw = server.connect();
                MappingIterator<String[]> commands = new ObjectMapper()
                        .readerFor(String[].class)
                        .readValues(
                                new ObjectMapper().createParser(StoredFormatIT.class.getResourceAsStream(fixture)))) {
            commands.forEachRemaining(words -> raw.sendCommand(
                    Protocol.Command.valueOf(words[0]),
                    Arrays.stream(words)
                            .skip(1)
                            .map(word -> word.getBytes(ISO_8859_1))
                            .toArray(byte[][]::new)));
        }
    }
}
