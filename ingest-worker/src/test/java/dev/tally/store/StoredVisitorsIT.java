package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Visitors;
import dev.tally.redis.Redis;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.schemas.Event;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.Shards;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The fixtures are a store with splits and visitors, and its backup. It kept September by month and October by day.
 * They are never rewritten.
 */
class StoredVisitorsIT {
    @AutoClose
    final Site site = new Site();

    @Test
    void theKeysMigrateWholeAndTheirBackupHasAFormatThatEarlierReleasesRefuse(@TempDir Path place) throws IOException {
        StoredFormatIT.load(Shared.redis(), "format-2.jsonl");
        site.set("--name", "fixture-visitors");
        site.call("query", "123", "--visitors").assertFailure(1, "a running worker migrates");
        site.call("backup", place.toString()).assertFailure(1, "a running worker migrates");
        try (Redis redis = new Redis(
                new RedisSettings(List.of(RedisUrl.parse(Shared.redis().url())), false, null))) {
            FormatMigration.run(
                    Shards.open(redis, new StoreSettings("fixture-visitors", null, null, null, List.of(), null)));
        }
        assertWhole();
        site.call("backup", place.toString()).assertSuccess();
        try (Stream<Path> files = Files.walk(place)) {
            Path manifest = files.filter(file -> file.toString().endsWith(".json"))
                    .findFirst()
                    .orElseThrow();
            assertThat(manifest).content().contains("\"format\" : 3");
        }
    }

    @Test
    void theBackupOpensWhole() {
        site.call("restore", "src/test/resources/backup-2").assertSuccess();
        assertWhole();
    }

    private void assertWhole() {
        Visitors visitors = new Visitors();
        for (String day : List.of("2026-09-30", "2026-10-25")) {
            site.expect(events(day));
            events(day).forEach(event -> visitors.add(event, ZoneOffset.UTC, day.startsWith("2026-10")));
        }
        site.assertExact();
        assertThat(site.call("query", "123", "--step", "total", "--by", "device", "--format", "jsonl")
                        .rows())
                .map(row -> row.get("device").asText() + " " + row.get("count"))
                .containsExactly("mobile 1000", "other 3000");
        visitors.assertHeldBy(List.of(Shared.redis()), site.name());
        assertThat(site.call("query", "123", "--visitors", "--step", "total", "--format", "jsonl")
                        .rows())
                .map(row -> row.get("estimatedVisitors").asLong())
                .containsExactly(visitors.estimate(subject -> subject.entity().equals("123")));
    }

    /** One entity has enough visitors for a dense sketch. */
    static List<Event> events(String day) {
        return IntStream.range(0, 2_005)
                .mapToObj(i -> Event.of(i < 2_000 ? "123" : "a b{é}😀", "view")
                        .withTime(Instant.parse(day + "T12:00:00Z"))
                        .withProp("device", i % 4 == 0 ? "mobile" : "tv")
                        .withVisitor(i < 1_000 ? "v" + i : day + i))
                .toList();
    }
}
