package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import dev.tally.it.Site;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Questions about one store that has every feature on. The tests share it and the browser. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
class DashboardCountsIT {
    private static final String TOKEN = "0123456789abcdef";
    private static final String MARCH = "from=2025-03-05&to=2025-03-20";
    private static final String MAPPING = """
            topics:
              %s:
                counters:
                  - {kind: listing, split: {device: [a, b, c, d, e, f, g, h, i, j]}, uniques: [view]}
                  - {kind: agency, entity: props.agency, count: count, breakdown: {listing: props.listing}}
            """;

    @AutoClose
    final Site site = new Site()
            .createTopic(1)
            .set("--token", TOKEN)
            .set("--shards", "4")
            .set("--recent", "48h")
            .set("--visitor-retention", "1200");

    @AutoClose
    final Browser browser = new Browser();

    private Served worker;

    @BeforeAll
    void countAndSignIn(@TempDir Path directory) throws IOException {
        Path config = Files.writeString(directory.resolve("tally.yaml"), MAPPING.formatted(site.topic()));
        worker = Served.start(site.set("--config", config.toString()), "run");
        IntStream.range(0, 10).forEach(n -> send("flat", "2025-03-10", (char) ('a' + n), n + 1));
        send("flat", "2025-03-01", 'a', 50);
        send("house", "2025-03-11", 'b', 20);
        send("hut", "2025-03-12", 'b', 1);
        browser.open(worker.url());
        browser.awaitText("#sign-in", "token");
        browser.enter("#token", TOKEN);
        visit("kind=listing&" + MARCH);
        browser.awaitText("#counters", "76");
    }

    @AfterEach
    void noScriptHasFailed() {
        assertThat(browser.complaints()).isEmpty();
    }

    private void send(String listing, String date, char device, long count) {
        send(listing, LocalDate.parse(date).atStartOfDay(ZoneOffset.UTC).toInstant(), device, count);
    }

    private void send(String listing, Instant time, char device, long count) {
        Map<String, String> props = Map.of("device", String.valueOf(device), "agency", "17", "listing", listing);
        Event event = new Event(List.of(listing), "view", time, count, null, "visitor-" + device, props);
        site.sendRecords(List.of(site.record(0, event)));
    }

    private void visit(String fragment) {
        browser.open("about:blank");
        browser.open(worker.url() + "#" + fragment);
    }

    @Test
    void theAddressHoldsTheTopListsChoices() {
        visit("top.from=2025-03-05&top.to=2025-03-20");
        browser.awaitText("#top-event", "listing: view");
        browser.find("#top-event option[value*=listing]").click();
        browser.awaitText("#leaders", "1 flat 55");
        browser.find("#top option[value='device=b']").click();
        browser.awaitText("#leaders", "1 house 20");
        browser.enter("[name=entity]", "hut");
        browser.awaitText("#subject", "hut");

        visit(browser.evaluate("location.hash.slice(1)").toString());

        browser.awaitText("#leaders", "1 house 20", "2 flat 2");
        browser.awaitText("#subject", "hut");
        assertThat(browser.value("#top [name=where]")).isEqualTo("device=b");
    }

    @Test
    void theTopListRanksByTheRise() {
        visit("top.kind=listing&top.from=2025-03-07&top.to=2025-03-12");
        browser.awaitText("#leaders", "1 flat 55");
        browser.find("[name=trending] option[value=true]").click();
        browser.awaitText("#leaders", "1 house 20 +20", "2 flat 55 +5");
        browser.awaitText("#top-notes", "against 2025-03-01 to 2025-03-06");
    }

    @Test
    void aBreakdownRanksItsValuesAndLinksToEach() {
        visit("entity=17&" + MARCH);
        browser.awaitText("#breakdown", "view by listing", "3 values", "1 flat 55", "2 house 20");
        assertThat(browser.download("#breakdown-download")).contains("rank,listing,count", "3,hut,1");

        browser.follow("#values tr:nth-child(2) a");

        browser.awaitText("#subject", "17", "listing=house");
        browser.awaitText("#counters", "20");
        browser.awaitText("#values", "1 flat 55");
    }

    @Test
    void itTakesTheParametersOfTheApiAndNamesTheRest() {
        browser.open(worker.url() + "?entity=flat&kind=listing&event=view&" + MARCH + "&entity=hut&colour=red");
        browser.awaitText("#subject", "flat", "2025-03-05 to 2025-03-20");
        browser.awaitText("#counters", "55");
        browser.awaitText("#ignored", "entity=hut, colour=red");
    }

    @Test
    void aStraySpaceIsLeftOutAndSaidToBe() {
        visit("entity=house+&" + MARCH);
        browser.awaitText("#counters", "20");
        browser.awaitText("#notes", "spaces around it");
    }

    @Test
    void theDatesFollowARangeThatEndsNow() {
        visit("last=7d");
        browser.awaitText("#subject", "All entities");
        browser.evaluate("document.querySelector('#lookup [name=to]').value = '2025-01-01'");
        site.await(() -> assertThat(browser.value("#lookup [name=to]"))
                .isEqualTo(LocalDate.now(ZoneOffset.UTC).toString()));
    }

    @Test
    void visitorsFollowTheStepAndKindAndShowTheirErrors() {
        visit("step=week&" + MARCH);
        browser.awaitText("#visitors", "≈ 10");
        browser.awaitChart("#visitor-cards", "2025-W10*", "2025-W12*");
        browser.enter("[name=entity]", "flat");
        browser.awaitText("#visitors", "kept by the month", "2025-03-01 to 2025-03-31");
        browser.find("[name=kind] option[value=agency]").click();
        browser.awaitText("#notes", "no counts");
        assertThat(browser.find("#visitors").isDisplayed()).isFalse();

        visit("last=24h&zone=Asia/Tokyo");
        browser.awaitText("#visitors", "must be the store's own");
    }

    @Test
    void chartsMarkCutPeriodsAndHaveWholeCountsAndTwoDates() {
        visit("entity=hut&step=week&" + MARCH);
        browser.awaitText("#answer", "only part of 2025-W10 and 2025-W12");
        visit("entity=hut&step=month&from=2025-02-01&to=2025-03-20");
        browser.awaitText("#answer", "only part of 2025-03.");
        browser.emulate(390, 2400, "light");
        visit("entity=hut&from=2025-03-01&to=2025-03-30");
        browser.awaitChart("#counters", "2025-03-01", "2025-03-30; 0, 1");
        browser.emulate(1280, 1500, "light");
    }

    @Test
    void theSmallestOfManyGroupsShareALine() throws IOException {
        visit("entity=flat&kind=listing&by=device&step=week&" + MARCH + "&top.last=all");
        browser.awaitText("#counters", "3 smaller ones", "6 · 11 %", "10 · 18 %");
        assertThat(browser.evaluate("[...document.querySelectorAll('#counters .part')].map(part => part.className)"))
                .asInstanceOf(LIST)
                .hasSize(8)
                .doesNotHaveDuplicates();
        browser.screenshots("groups");
    }

    @Test
    void theListsMoveLiveAndKeepTheFocusAndASelection() {
        send("first", Instant.now(), 'a', 700);
        send("second", Instant.now(), 'a', 300);
        visit("top.kind=listing&top.last=30min");
        browser.awaitText("#live", "listing: view", "1,000");
        browser.awaitText("#leaders", "1 first 700", "2 second 300");
        browser.evaluate("document.querySelector('#leaders tr:nth-child(2) a').focus()");
        browser.evaluate("getSelection().selectAllChildren(document.activeElement)");

        send("second", Instant.now(), 'a', 500);

        browser.awaitText("#live", "1,500");
        browser.awaitText("#leaders", "1 second 800", "2 first 700");
        assertThat(browser.evaluate("document.activeElement.textContent + ' ' + getSelection()"))
                .isEqualTo("second second");
        assertThat(browser.download("#live-download")).contains("listing", "view");
    }

    @Test
    void tablesAreDownloadedWithTheToken() {
        visit("entity=house&" + MARCH + "&top.kind=listing&top.from=2025-03-05&top.to=2025-03-20");
        browser.awaitText("#leaders", "1 flat 55");
        browser.awaitText("#visitors", "≈ 1");
        browser.awaitText("#partitions", site.topic());

        assertThat(browser.download("#counts-download")).contains("listing,house,view,2025-03-11,20");
        assertThat(browser.download("#visitors-download")).contains("listing,house,view,2025-03,1");
        assertThat(browser.download("#top-download")).contains("flat,55", "hut,1");
        assertThat(browser.download("#partitions-download")).contains(site.topic() + ",0,");
        assertThat(browser.download("#checks-download")).startsWith("check,result,message");
    }
}
