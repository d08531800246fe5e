package dev.tally.collect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.it.Site;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a page may add, and when. */
class PageLimitsIT {
    private static final String SHOP = "https://shop.example";

    @AutoClose
    final Site site = new Site().set("--shards", "4").createTopic(1);

    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
    private Poster poster;

    @BeforeEach
    void start(@TempDir Path spool) {
        poster = Poster.of(site.start(
                "collect", "--http", "127.0.0.1:0", "--spool", spool.toString(), "--origin", SHOP, "--rate", "1"));
    }

    private static String event(int times, int count, LocalDate day) {
        return "{'entity':[7" + ",7".repeat(times - 1) + "],'event':'view','count':" + count + ",'time':'" + day
                + "T00:00:00Z'}";
    }

    private Client.Got fromPage(int visitor, String body) {
        return poster.post(body, "Origin", SHOP, "X-Forwarded-For", "203.0.113." + visitor);
    }

    private void expect(LocalDate day, long count) {
        site.expected().add("entity", "7", "view", day.toString(), count);
    }

    @Test
    void aPageIsChargedByWhatItAdds() {
        assertThat(fromPage(1, event(30_000, 1_000, today)).body()).contains("may add 1000", "adds 30000000");
        assertThat(fromPage(1, event(1_001, 1, today)).status()).isEqualTo(400);
        assertThat(fromPage(1, event(1_001, 0, today)).status()).isEqualTo(400);
        assertThat(fromPage(1, event(1, 1_000, today).repeat(500)).status()).isEqualTo(413);

        // By a list, by a count, or by both: each uses up its address's rate for a quarter of an hour.
        int visitor = 2;
        for (int times : new int[] {1_000, 1, 10}) {
            assertThat(fromPage(visitor, event(times, 1_000 / times, today)).status())
                    .isEqualTo(202);
            assertThat(fromPage(visitor++, event(1, 1, today)).status()).isEqualTo(429);
        }
        assertThat(poster.post(event(2, 5_000, today)).status()).isEqualTo(202);

        expect(today, 13_000);
        site.start("run");
        site.awaitExact();
    }

    @Test
    void aPageMayDateEventsAWeekBackAndAServerFurther() {
        assertThat(fromPage(1, event(1, 1, today.minusDays(8))).body()).contains("at most 7 days back");
        assertThat(fromPage(1, event(1, 1, today.minusYears(200))).status()).isEqualTo(400);
        assertThat(fromPage(1, event(1, 1, today.minusDays(5))).status()).isEqualTo(202);
        assertThat(poster.post(event(1, 1, today.minusDays(100))).status()).isEqualTo(202);

        expect(today.minusDays(5), 1);
        expect(today.minusDays(100), 1);
        site.start("run");
        site.awaitExact();
    }
}
