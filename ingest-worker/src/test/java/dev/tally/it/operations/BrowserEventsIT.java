package dev.tally.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.tally.it.Site;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The manual's call, from a page whose referrer policy makes browsers hide what they can. */
class BrowserEventsIT {
    @AutoClose
    private final Site site = new Site().createTopic(1).set("--shards", "2");

    private HttpServer pages;
    private String origin;
    private Served collector;

    @BeforeEach
    void startServers() throws IOException {
        pages = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        pages.start();
        origin = "http://127.0.0.1:" + pages.getAddress().getPort();
        collector = Served.start(
                site,
                "collect",
                "--origin",
                origin,
                "--spool",
                Scratch.directory("spool").toString());
    }

    @AfterEach
    void stopPages() {
        pages.stop(0);
    }

    @Test
    void firefoxSendsAnEventByTheManualsCallAndItsBeaconIsLoggedAsRefused() throws IOException {
        String beacon = "navigator.sendBeacon('%sv1/events', JSON.stringify({entity: '9', event: 'view'}));"
                .formatted(collector.url());
        try (Firefox firefox = new Firefox(serve(beacon + manualsCall()))) {
            assertCountedOnce();
            collector.tally().awaitLog("Refused events with Origin null", "fetch");
        }
    }

    @Test
    void chromiumSendsAnEventByTheManualsCall() throws IOException {
        try (Browser chromium = new Browser()) {
            chromium.open(serve(manualsCall()));
            assertCountedOnce();
        }
    }

    @Test
    void eachRefusedOriginIsLoggedOnceUpToALimit() throws IOException, InterruptedException {
        HttpClient client = HttpClient.newHttpClient();
        for (int i = 0; i < 60; i++) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(collector.url() + "v1/events"))
                    .header("Origin", "https://shop" + i / 2 + ".example")
                    .POST(HttpRequest.BodyPublishers.ofString("{}"))
                    .build();
            assertThat(client.send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(403);
        }
        assertThat(collector.tally().log().lines().filter(line -> line.contains("Origin https://shop")))
                .hasSize(20)
                .filteredOn(line -> line.contains("https://shop0.example: this origin is not among"))
                .hasSize(1);
    }

    private String manualsCall() throws IOException {
        return Files.readString(Path.of("../docs/guide/collector.md"))
                .replaceFirst("(?s).*?```js\n(.*?)```.*", "$1")
                .replace("https://events.shop.example/", collector.url());
    }

    private String serve(String script) {
        byte[] page = ("<!doctype html><script>" + script + "</script>").getBytes(UTF_8);
        pages.createContext("/listing", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().add("Content-Type", "text/html");
                exchange.getResponseHeaders().add("Referrer-Policy", "no-referrer");
                exchange.sendResponseHeaders(200, page.length);
                exchange.getResponseBody().write(page);
            }
        });
        return origin + "/listing";
    }

    private void assertCountedOnce() {
        site.set("--http", "off").start("run");
        site.await(() -> assertThat(site.call("export", "--format", "jsonl").rows())
                .map(row -> row.get("entity").asText() + " " + row.get("event").asText() + " " + row.get("count"))
                .containsExactly("123 view 1"));
    }
}
