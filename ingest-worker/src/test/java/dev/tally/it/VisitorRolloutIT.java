package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VisitorRolloutIT {
    @AutoClose
    final Site site = new Site().set("--shards", "2").createTopic(4).createReplayTopic();

    @Test
    void everyPeriodIsMarkedWhileAWorkerStillCountsWithoutVisitors(@TempDir Path before, @TempDir Path after) {
        Visitors.configure(site, before, "{entity: entity}");
        Tally remaining = site.start("run");
        site.send(100);
        site.awaitExact();

        Visitors.configure(site, after, "{entity: entity, uniques: true}");
        site.start("run");
        site.await(() -> assertThat(laterDays().exit()).isZero());
        assertThat(laterDays().err()).contains("switched off");

        remaining.stop();
        site.await(() -> assertThat(laterDays().assertSuccess().err()).doesNotContain("switched off"));
    }

    private Result laterDays() {
        String day = LocalDate.now(ZoneOffset.UTC).plusDays(3).toString();
        return site.call("query", "--all", "--visitors", "--from", day, "--to", day);
    }
}
