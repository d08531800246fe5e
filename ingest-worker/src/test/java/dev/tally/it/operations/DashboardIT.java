package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One visit, since a browser is slow to start. It leaves screenshots in target/screenshots. */
class DashboardIT {
    private static final String TOKEN = "0123456789abcdef";
    private static final String MARKUP = "<img src=x> & \"é\" #1+2";

    @AutoClose
    final Site site = new Site().createTopic(3).set("--token", TOKEN).set("--shards", "8");

    @AutoClose
    final Browser browser = new Browser();

    @Test
    void anOperatorSignsInAndLooksUpAnEntity() throws IOException {
        Served worker = Served.start(site, "run");
        signIn(worker);
        seeAnEmptyStore();
        lookUpAnIdThatLooksLikeMarkup();
        seeItOnOtherScreens();
        assertThat(browser.evaluate(
                        "performance.getEntriesByType('resource').every(r => r.name.startsWith(location.origin))"))
                .isEqualTo(true);

        worker.tally().stop();
        browser.awaitText("#verdict", "does not answer");
        assertThat(browser.complaints()).isEmpty();

        browser.open(Served.start(site, "serve").url());
        browser.awaitText("#sign-in", "token");
        browser.enter("#token", TOKEN);
        browser.awaitText("#verdict", "Counts only");
        browser.awaitText("#counters", "view");
    }

    private void signIn(Served worker) throws IOException {
        assertThat(worker.http().get("/v1/status").status()).isEqualTo(401);
        assertThat(worker.http().get("/metrics").status()).isEqualTo(200);
        browser.open(worker.url());
        browser.awaitText("#sign-in", "needs its token");
        browser.enter("#token", "wrong");
        browser.awaitText("#wrong-token", "not the token");
        browser.screenshot("sign-in");
        assertThat(browser.find("body").getText()).doesNotContain(site.name());
        browser.enter("#token", TOKEN);
        assertThat(browser.evaluate("fetch('/').then(page => page.headers.get('Content-Security-Policy'))"))
                .asString()
                .contains("default-src 'none'");
    }

    private void seeAnEmptyStore() throws IOException {
        browser.awaitText("#verdict", "Counts are current");
        browser.awaitText("#partitions", site.topic() + "-2", "127.0.0.1/");
        browser.awaitText("#subject", "All entities", "UTC");
        browser.awaitText("#notes", "Nothing has been counted");
        browser.awaitText("#rejects", "No record has been rejected");
        browser.screenshot("empty");
    }

    private void lookUpAnIdThatLooksLikeMarkup() {
        Instant now = Instant.now();
        site.send(List.of(
                Event.of(MARKUP, "view").withTime(now).withCount(1234),
                Event.of(MARKUP, "view")
                        .withTime(now.minus(Duration.ofDays(100)))
                        .withCount(1000),
                Event.of(MARKUP, "<b>big</b>").withTime(now).withCount(9_007_199_254_740_993L)));
        site.sendRecords(List.of(new ProducerRecord<>(
                site.topic(), "{\"entity\": 1, \"event\": \"view\", \"time\": \"<i>\"}".getBytes(UTF_8))));
        site.awaitExact();

        browser.enter("[name=entity]", "nobody");
        browser.awaitText("#notes", "no counts in this range");
        browser.enter("[name=entity]", MARKUP);
        browser.awaitText("#subject", MARKUP);
        browser.awaitText("#counters", "view", "1,234", "<b>big</b>", "9,007,199,254,740,993");
        browser.find("option[value=hour]").click();
        browser.awaitText("#subject", "hour");
        browser.find("option[value=day]").click();
        browser.find("option[value='1y']").click();
        browser.awaitText("#counters", "2,234");
        browser.awaitText("#rejects", "bad-time");
        assertThat(browser.evaluate("document.querySelectorAll('#counters canvas').length"))
                .isEqualTo(2L);
        assertThat(browser.evaluate("document.querySelectorAll('main img, main i, #counters h3 b').length"))
                .isEqualTo(0L);
    }

    private void seeItOnOtherScreens() throws IOException {
        browser.screenshot("light");
        String light = browser.find("body").getCssValue("background-color");
        browser.emulate(375, 2000, "dark");
        assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(light);
        site.await(() -> assertThat(browser.evaluate("document.documentElement.scrollWidth"))
                .isEqualTo(375L));
        browser.screenshot("phone-dark");
    }
}
