package dev.tally.collect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RangesIT {
    private static final String VIEW = "{'entity': %d, 'event': 'view', 'time': '2026-03-04'}";

    @AutoClose
    private final Site site = new Site().set("--shards", "4").createTopic(1);

    @TempDir
    private Path directory;

    private String config(String name, String text) throws IOException {
        return Files.writeString(
                        directory.resolve(name), text.formatted(Shared.redis().url()))
                .toString();
    }

    private Tally collect(String config) {
        return site.start(
                "collect",
                "--config",
                config,
                "--http",
                "127.0.0.1:0",
                "--spool",
                directory.resolve("spool").toString());
    }

    @Test
    void anIdOutsideTheConfiguredOrTheStoresRangesIsRefused() throws IOException {
        String ranges = config("ranges.yaml", "ranges: [{from: 1, to: 99, redis: '%s'}]");
        site.set("--redis").set("--config", ranges);
        try (Tally collector = collect(ranges)) {
            Poster poster = Poster.of(collector);
            assertThat(poster.post(VIEW.formatted(100)).body()).contains("the id 100 lies in none of the ranges");
            poster.post(VIEW.formatted(99));
        }
        site.catchUp();
        assertThat(site.deadLetters()).isEmpty();

        try (Tally collector = collect(config("plain.yaml", "redis: '%s'"))) {
            Poster poster = Poster.of(collector);
            site.await(() -> assertThat(poster.post(VIEW.formatted(100)).body()).contains("none of the ranges"));
            poster.post(VIEW.formatted(99));
        }
        site.expected().add("entity", "99", "view", "2026-03-04", 2);
        site.catchUp();
        site.assertExact();
    }
}
