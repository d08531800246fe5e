package dev.tally.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.schemas.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Backups outlive releases. The files of format 1 must never be made anew; a new format gets its own beside them. */
class StoredBackupIT {
    private static final String FORMAT_1 = "src/test/resources/backup-1";

    @AutoClose
    final Site site = new Site();

    @Test
    void restoresFormat1WithEveryKindOfKey() {
        List<Event> events = new ArrayList<>();
        events.add(event("7", "view", "2026-03-04").withCount(5));
        events.add(event("größe {1}", "view", "2026-03-04").withCount(-2));
        for (int rare = 0; rare < 70; rare++) {
            events.add(event("7", "e" + rare, "2026-04-01"));
        }
        events.add(event("7", "view", "2026-04-01").withCount(Long.MAX_VALUE));

        site.call("restore", FORMAT_1).assertSuccess();

        try (Jedis redis = Shared.redis().connect()) {
            assertThat(redis.keys(site.name() + ":*").stream().map(key -> key.split(":", -1)[2]))
                    .contains("meta", "fresh", "live", "sealed", "parked")
                    .doesNotContain("rare");
        }
        site.expect(events);
        site.assertExact();

        // That release parked one more view of 7, and its share of the shard's total.
        site.createTopic(1).call("offsets", "--settle").assertSuccess();
        for (String whose : List.of("7", "--all")) {
            Result april = site.call(
                    "query", whose, "--event", "view", "--from", "2026-04-01", "--to", "2026-04-01", "--format", "csv");
            assertThat(april.assertSuccess().out()).contains(",9223372036854775808");
            assertThat(april.err()).doesNotContain("parked");
        }
    }

    private static Event event(String entity, String name, String day) {
        return Event.of(entity, name).withTime(Instant.parse(day + "T12:00:00Z"));
    }
}
