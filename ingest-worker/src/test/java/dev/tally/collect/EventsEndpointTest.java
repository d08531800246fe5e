package dev.tally.collect;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.decode.topic.Decoders;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.server.Routes;
import dev.tally.mapping.Mapping;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class EventsEndpointTest {
    private static final String VIEW = "{'entity':7,'event':'view'}";
    private static final String SHOP = "https://shop.example";
    private static final String[] TOKEN = {"Authorization", "Bearer secret"};
    private static final String[] PAGE = {"Origin", SHOP, "Content-Type", "text/plain;charset=UTF-8"};

    @AutoClose
    Spool spool;

    @AutoClose
    HttpService service;

    Poster poster;

    @BeforeEach
    void start(@TempDir Path directory) {
        spool = new Spool(directory, 1 << 20, "tally", "events");
        HttpSettings http = new HttpSettings("127.0.0.1", 0, "secret");
        EventsEndpoint events = new EventsEndpoint(
                new CollectSettings(directory, 0, List.of(SHOP), 2, null),
                http,
                spool,
                () -> new BodyValidator("events", new Decoders(null).create(Mapping.DEFAULT, ZoneOffset.UTC), false),
                InstantSource.system());
        service = HttpService.start(
                http,
                new Routes()
                        .selfGuarded("POST", Collector.EVENTS, events)
                        .selfGuarded("OPTIONS", Collector.EVENTS, events::preflight));
        poster = new Poster(service.port());
    }

    @Test
    void takesOneEventAnArrayOrLinesWithTheirBytesIntact() throws IOException {
        String odd = "{ 'entity' : 'größe }', 'event':'view',\n 'props':{'n':[1.50]}}";
        assertThat(poster.post("\ufeff" + odd, TOKEN).at("/accepted")).isEqualTo("1");
        assertThat(poster.post(" [" + VIEW + " , " + odd + "]\n", TOKEN).at("/accepted"))
                .isEqualTo("2");
        assertThat(poster.post(odd + "\r\n" + VIEW + "\r\n", TOKEN).at("/accepted"))
                .isEqualTo("2");
        assertThat(poster.post("[]", TOKEN).at("/accepted")).isEqualTo("0");

        assertThat(spool.nextRunToSend().read().events())
                .extracting(event -> new String(event.json().array(), UTF_8).replace('"', '\''))
                .containsExactly(odd, VIEW, odd, odd, VIEW);
    }

    @Test
    void oneBadEventRefusesTheWholeRequest() {
        assertThat(poster.post("[" + VIEW + ",{'entity':7}]", TOKEN).body()).contains("event 2", "none was taken");
        for (String body : List.of("", "7", "[" + VIEW, VIEW + "x", "[[" + VIEW + "]]", "[".repeat(5_000), "a=b")) {
            assertThat(poster.post(body, TOKEN).status()).as(body).isEqualTo(400);
        }
        assertThat(poster.send("POST", VIEW.replace('\'', '"').getBytes(UTF_16), TOKEN)
                        .body())
                .contains("UTF-8");
        assertThat(poster.post(VIEW.repeat(BodyValidator.MAX_EVENTS + 1), TOKEN).status())
                .isEqualTo(413);
        assertThat(poster.post(VIEW, TOKEN[0], TOKEN[1], "Content-Encoding", "gzip")
                        .status())
                .isEqualTo(415);
        assertThat(spool.unsentBytes()).isZero();
    }

    @Test
    void aServerNeedsTheTokenAndAPageAnAllowedOrigin() {
        assertThat(poster.post(VIEW).status()).isEqualTo(401);
        assertThat(poster.post(VIEW, "Origin", SHOP, "Authorization", "Bearer wrong")
                        .status())
                .isEqualTo(401);
        assertThat(poster.post(VIEW, "Origin", SHOP + ".test").status()).isEqualTo(403);
        assertThat(poster.send("OPTIONS", new byte[0], "Origin", "null").statusCode())
                .isEqualTo(403);
        assertThat(poster.post("{'entity':7,'event':'view','count':-1}", PAGE).body())
                .contains("between 0 and");
        assertThat(poster.post(VIEW + " ".repeat(64 * 1024), PAGE).status()).isEqualTo(413);
        assertThat(spool.unsentBytes()).isZero();

        assertThat(poster.post(VIEW, PAGE).status()).isEqualTo(202);
        for (String method : List.of("OPTIONS", "POST")) {
            assertThat(poster.send(method, new byte[0], PAGE).headers().map())
                    .containsEntry("access-control-allow-origin", List.of(SHOP))
                    .containsEntry("access-control-allow-credentials", List.of("true"));
        }
    }

    @Test
    void eachVisitorBehindAProxyHasItsOwnRate() {
        assertThat(postAs("203.0.113.1", VIEW.repeat(500))).isEqualTo(202);
        assertThat(postAs("203.0.113.1", VIEW)).isEqualTo(429);
        assertThat(postAs("203.0.113.9, 203.0.113.1:4711, 10.0.0.5", VIEW)).isEqualTo(429);
        assertThat(postAs("203.0.113.2", VIEW)).isEqualTo(202);
        assertThat(postAs("2001:db8::1", VIEW.repeat(500))).isEqualTo(202);
        assertThat(postAs("[2001:DB8:0::2]:80, fd00::1", VIEW)).isEqualTo(429);
        assertThat(poster.post(VIEW, TOKEN[0], TOKEN[1], "X-Forwarded-For", "203.0.113.1")
                        .status())
                .isEqualTo(202);

        List<String> chain = List.of("203.0.113.1", "203.0.113.2");
        assertThat(ClientAddress.of("198.51.100.1", chain, null)).isEqualTo("198.51.100.1");
        assertThat(ClientAddress.of("198.51.100.1", chain, 1)).isEqualTo("203.0.113.2");
    }

    @Test
    void aRateRecoversWithTime() {
        RateLimit rate = new RateLimit(2);
        assertThat(rate.tryCharge("a", 22, 0)).isTrue();
        assertThat(rate.tryCharge("a", 1, 1_000_000_000)).isFalse();
        assertThat(rate.tryCharge("a", 1, 1_000_000_001)).isTrue();
    }

    @Test
    @Timeout(25)
    void slowBodiesOccupyNoThreads() throws IOException {
        List<Socket> slow = new ArrayList<>();
        try {
            for (int i = 0; i < 100; i++) {
                slow.add(new Socket(InetAddress.getLoopbackAddress(), service.port()));
                slow.get(i)
                        .getOutputStream()
                        .write(("POST /v1/events HTTP/1.1\r\nHost: localhost\r\nOrigin: " + SHOP
                                        + "\r\nX-Forwarded-For: 203.0.113." + i + "\r\nContent-Length: 99\r\n\r\n{")
                                .getBytes(UTF_8));
            }
            assertThat(poster.post(VIEW, TOKEN).status()).isEqualTo(202);
        } finally {
            for (Socket socket : slow) {
                socket.close();
            }
        }
    }

    private int postAs(String forwardedFor, String body) {
        return poster.post(body, "Origin", SHOP, "X-Forwarded-For", forwardedFor)
                .status();
    }
}
