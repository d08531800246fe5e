package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One visit, since a browser is slow to start. It leaves screenshots in target/screenshots. */
class DashboardIT {
    private static final String TOKEN = "0123456789abcdef";
    private static final String MARKUP = "<img src=x> & \"é\" #1+2";

    @AutoClose
    final Site site = new Site().createTopic(3).set("--token", TOKEN).set("--shards", "8");

    @AutoClose
    final Browser browser = new Browser();

    @Test
    void anOperatorSignsInAndLooksUpAnEntity(@TempDir Path directory) throws IOException {
        Served worker = Served.start(site, "run");
        signIn(worker);
        seeAnEmptyStore();
        lookUpAnIdThatLooksLikeMarkup();
        followTheTopListToAnEntity();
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

        switchOnSplitsAndVisitors(directory);
        groupFilterAndSeeVisitors();
        seeItOnOtherScreens();
        assertThat(browser.complaints()).isEmpty();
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
        browser.awaitText("#leaders", "Nothing has been counted");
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
        assertThat(browser.find("#lookup").getText()).doesNotContain("Hour", "minutes", "Kind");
        assertThat(browser.find("#live").isDisplayed()).isFalse();
        browser.find("option[value='1y']").click();
        browser.awaitText("#counters", "2,234");
        browser.awaitText("#rejects", "bad-time");
        assertThat(browser.evaluate("document.querySelectorAll('#counters canvas').length"))
                .isEqualTo(2L);
        assertThat(browser.evaluate("document.querySelectorAll('main img, main i, #counters h3 b').length"))
                .isEqualTo(0L);
    }

    private void followTheTopListToAnEntity() {
        browser.find("#top option[value='7d']").click();
        browser.awaitText("#leaders", "1 " + MARKUP + " 1,234");
        browser.awaitText("#top-notes", "ranked");
        browser.find("#top-event option").click();
        browser.awaitText("#leaders", "9,007,199,254,740,993");
        browser.enter("[name=entity]", "nobody");
        browser.awaitText("#subject", "nobody");

        browser.follow("#leaders a");

        browser.awaitText("#subject", MARKUP);
        assertThat(browser.find("#lookup [name=last]").getDomProperty("value")).isEqualTo("7d");
        assertThat(browser.evaluate("document.querySelectorAll('main img, #top b, [name=where], [name=by]').length"))
                .isEqualTo(0L);
        assertThat(browser.find("#visitors").isDisplayed()).isFalse();
        assertThat(browser.find("#breakdown").isDisplayed()).isFalse();
    }

    private void switchOnSplitsAndVisitors(Path directory) throws IOException {
        String rules = "topics: {%s: {split: {device: [mobile, '<i>tv</i>']}, uniques: [view]}}";
        Path config = Files.writeString(directory.resolve("tally.yaml"), rules.formatted(site.topic()));
        Served worker = Served.start(site.set("--config", config.toString()), "run");
        site.await(() -> assertThat(worker.http()
                        .get("/v1/splits", "Authorization", "Bearer " + TOKEN)
                        .body())
                .contains("device"));
        site.send(List.of(
                view("flat", "ann", "mobile", 30),
                view("flat", "bob", "mobile", 30),
                view("flat", "ann", "<i>tv</i>", 20),
                view("house", "cy", "<i>tv</i>", 50)));
        site.awaitExact();
        browser.open(worker.url() + "#entity=flat");
        browser.awaitText("#sign-in", "token");
        browser.enter("#token", TOKEN);
    }

    private static Event view(String entity, String visitor, String device, long count) {
        return new Event(List.of(entity), "view", Instant.now(), count, null, visitor, Map.of("device", device));
    }

    private void groupFilterAndSeeVisitors() {
        browser.awaitText("#visitors", "Unique visitors", "Estimates", "≈ 2");
        browser.find("[name=by] option[value=device]").click();
        browser.awaitText("#counters", "80", "mobile", "60 · 75 %", "<i>tv</i>", "20 · 25 %");

        browser.find("#top option[value='7d']").click();
        browser.awaitText("#leaders", "2 flat 80");
        browser.find("#top option[value='device=<i>tv</i>']").click();
        browser.awaitText("#leaders", "1 house 50", "2 flat 20");
        browser.follow("#leaders a");
        browser.awaitText("#subject", "house", "device=<i>tv</i>");
        browser.awaitText("#visitors", "≈ 1", "filter does not apply");
        assertThat(browser.evaluate("document.querySelectorAll('main i').length"))
                .isEqualTo(0L);
    }

    private void seeItOnOtherScreens() throws IOException {
        browser.screenshot("light");
        String light = browser.find("body").getCssValue("background-color");
        browser.emulate(375, 2000, "dark");
        site.await(() ->
                assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(light));
        site.await(() -> assertThat(browser.evaluate("document.documentElement.scrollWidth"))
                .isEqualTo(375L));
        browser.screenshot("phone-dark");
    }
}
