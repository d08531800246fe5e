package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.tally.http.Jwts;
import dev.tally.it.Site;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page of examples/agency, on an origin of its own. */
class AgencyPageIT {
    private static final Path EXAMPLE = Path.of("../examples/agency");
    private static final String MARKUP = "<img src=x>";

    @AutoClose
    final Site site = new Site().createTopic(1).set("--shards", "2").set("--signing-key", Jwts.SECRET);

    @AutoClose
    final Browser browser = new Browser();

    @Test
    void anAgencySeesItsChartAndItsTopListingsWithOnlyAScopedToken(@TempDir Path directory) throws IOException {
        String mapping = Files.readString(EXAMPLE.resolve("tally.yaml")).replace("events:", site.topic() + ":");
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), mapping).toString());
        String views = Files.readString(EXAMPLE.resolve("views.jsonl")) + "{\"agencyId\": 17, \"listingId\": \""
                + MARKUP + "\", \"action\": \"view\"}\n";
        site.call(
                        "publish",
                        Files.writeString(directory.resolve("views.jsonl"), views)
                                .toString())
                .assertSuccess();
        site.catchUp();

        HttpServer pages = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        pages.start();
        try {
            String origin = "http://127.0.0.1:" + pages.getAddress().getPort();
            Served tally = Served.start(site, "serve", "--origin", origin);
            byte[] page = Files.readString(EXAMPLE.resolve("index.html"))
                    .replace("localhost:8080", "127.0.0.1:" + tally.http().port())
                    .getBytes(StandardCharsets.UTF_8);
            pages.createContext("/", exchange -> {
                exchange.getResponseHeaders().add("Content-Type", "text/html");
                exchange.sendResponseHeaders(200, page.length);
                try (OutputStream body = exchange.getResponseBody()) {
                    body.write(page);
                }
            });
            visit(origin);
        } finally {
            pages.stop(0);
        }
    }

    private void visit(String origin) throws IOException {
        browser.open(origin + "/#"
                + site.call("token", "--kind", "agency", "--entity", "17")
                        .assertSuccess()
                        .out()
                        .strip());
        browser.awaitText("#total", "4");
        assertThat(browser.find("#listings").getText().lines()).containsExactly("123 2", "456 1", MARKUP + " 1");
        assertThat(browser.evaluate("document.querySelectorAll('#chart div').length"))
                .isEqualTo(30L);
        assertThat(browser.evaluate("[...document.querySelectorAll('#chart div')].some(bar => bar.offsetHeight > 100)"))
                .isEqualTo(true);
        assertThat(browser.evaluate("fetch(document.getElementById('download').href).then(file => file.text())"))
                .asString()
                .startsWith("kind,entity,event,period,count\nagency,17,view,");
        browser.screenshot("agency");

        browser.open(origin + "/later#" + Jwts.hs256(Jwts.claims("17", -1), Jwts.SECRET));
        browser.awaitText("#notice", "the token has expired");
        assertThat(browser.complaints()).isEmpty();
    }
}
