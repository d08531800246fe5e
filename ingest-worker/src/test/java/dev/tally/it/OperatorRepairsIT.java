package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.archive.Archives;
import dev.tally.schemas.Event;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class OperatorRepairsIT {
    @AutoClose
    final Site site = new Site().set("--shards", "1").createTopic(1).createReplayTopic();

    @TempDir
    Path archive;

    @Test
    void acceptingAGapThatAnArchiveCanCloseAsksFirst() {
        site.send(50);
        site.catchUp();
        site.send(50);
        archiveAndTrim();

        assertThat(site.call("offsets", "--accept").assertFailure(2, "--yes").out())
                .contains("tally rebuild");
        site.call("rebuild", archive.toString()).assertSuccess();
        site.assertExact();

        site.sendTo(0, 50);
        archiveAndTrim();
        site.call("offsets", "--accept", "--yes").assertSuccess();
        site.send(50);
        site.catchUp();
        site.assertExact();
    }

    @Test
    void settlingCountsWhatIsParkedAndClearsTheMark() {
        Event view = Event.of("1", "view").withTime(Instant.now());
        site.send(List.of(view));
        site.catchUp();
        try (Jedis redis = Shared.redis().connect()) {
            String prefix =
                    redis.keys(site.name() + ":*:meta").iterator().next().replaceFirst("meta$", "");
            String live = "live:"
                    + DateTimeFormatter.ofPattern("yyyyMMdd").format(view.time().atZone(ZoneOffset.UTC));
            redis.rpush(prefix + "parked", live + " 5 entity\tview\n1", live + " 5 entity\tview\n");
            redis.hset(prefix + "meta", "keys", redis.hget(prefix + "meta", "keys") + " parked");
        }
        site.expect(List.of(view.withCount(5)));
        assertThat(site.call("query", "1").err()).contains("parked");

        assertThat(site.call("offsets", "--settle").assertSuccess().err()).contains("Counted 2 parked increments");

        site.assertExact();
        assertThat(site.call("query", "1").assertSuccess().err()).doesNotContain("parked");
    }

    private void archiveAndTrim() {
        site.call("archive", archive.toString(), "--until-caught-up").assertSuccess();
        Archives.trim(site, site.topic());
    }
}
