package dev.tally.http.api;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import dev.tally.cli.output.Logging;
import dev.tally.config.LogLevel;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.fault.UnavailableException;
import dev.tally.http.Client;
import dev.tally.http.Jwts;
import dev.tally.http.OpenApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.http.token.TokenKeys;
import dev.tally.query.MemorySource;
import dev.tally.store.format.Coverage;
import dev.tally.support.MemoryBudget;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

class ScopedTokensTest {
    private static final String OLD_SECRET = "an older secret, which is still valid";
    private static final String PAGE = "https://shop.example";
    private static final String OWN = "/v1/counts?entity=17";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final MemorySource source = new MemorySource("UTC", Resolution.DAY)
            .add("17", new Series("agency", "view"), NOW, 5)
            .add("17", new Series("listing", "hidden"), NOW, 700)
            .add("18", new Series("agency", "hidden"), NOW, 900);
    private final List<HttpService> services = new ArrayList<>();
    private final Client client = serve(null, new TokenKeys(List.of(Jwts.SECRET, OLD_SECRET), null));

    private Client serve(String token, TokenKeys keys) {
        return serve(
                new HttpSettings("127.0.0.1", 0, token).with(keys, List.of(PAGE)),
                QueryApi.routes(source, Clock.fixed(NOW, ZoneOffset.UTC)));
    }

    private Client serve(HttpSettings settings, Routes routes) {
        services.add(HttpService.start(settings, routes));
        return new Client(services.get(services.size() - 1).port());
    }

    @AfterEach
    void stop() {
        services.forEach(HttpService::close);
    }

    private static Client.Got get(Client server, String path, String token) {
        return server.get(path, "Authorization", "Bearer " + token);
    }

    private Client.Got get(String path) {
        return get(client, path, Jwts.of("17"));
    }

    private static HttpRequest.Builder request(Client server, String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path));
    }

    @Test
    void readsItsOwnEntityUnderItsOwnKindOnly() {
        Client.Got got = OpenApi.checkCounts(get(OWN + "&sum=true&last=1d"));

        assertThat(got.at("/entities/0/counters"))
                .isEqualTo("[{'kind':'agency','event':'view','total':5,'series':[5]}]");
        assertThat(got.at("/sum/counters")).isEqualTo(got.at("/entities/0/counters"));
        assertThat(get(OWN + "&kind=&format=csv").body()).endsWith("count\nagency,17,view,2027-01-04,5\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "entity=18",
                "entity=17&entity=18",
                "entity=17&entities=18",
                "entity=",
                "entity=017",
                "all=true",
                "entity=17&all=true",
                "entity=17&kind=listing",
                "kind=agency"
            })
    void anythingElseIsForbidden(String query) {
        for (String path : List.of("/v1/counts?", "/v1/visitors?", "/v1/counts?format=csv&")) {
            assertThat(get(path + query).status()).as(path).isEqualTo(403);
        }
    }

    @Test
    void aBodyIsHeldToTheScopeToo() throws Exception {
        for (var each : Map.of(
                        "{\"entities\":[17]}",
                        200,
                        "{\"entities\":[18]}",
                        403,
                        "{\"kind\":\"listing\"}",
                        403,
                        "{\"all\":true}",
                        403)
                .entrySet()) {
            HttpRequest post = request(client, OWN)
                    .header("Authorization", "Bearer " + Jwts.of("17"))
                    .POST(HttpRequest.BodyPublishers.ofString(each.getKey()))
                    .build();
            assertThat(HTTP.send(post, HttpResponse.BodyHandlers.ofString()).statusCode())
                    .as(each.getKey())
                    .isEqualTo(each.getValue());
        }
    }

    @Test
    void aNewRouteOrParameterIsClosed() {
        Routes.Endpoint endpoint = request -> {
            var unused = new Parameters(request, Map.of("entity", 1, "novel", 1));
            return Reply.healthy();
        };
        Client server = serve(
                new HttpSettings("127.0.0.1", 0, null).with(new TokenKeys(List.of(Jwts.SECRET), null), List.of()),
                new Routes().get("/new", endpoint).scoped("GET", "/old", ScopedAccess.COUNTS, endpoint));

        assertThat(get(server, "/old?entity=17", Jwts.of("17")).status()).isEqualTo(200);
        assertThat(get(server, "/old?entity=17&novel=1", Jwts.of("17")).status())
                .isEqualTo(403);
        assertThat(get(server, "/new?entity=17", Jwts.of("17")).status()).isEqualTo(403);
    }

    @Test
    void everyParameterButAllIsOpenForItsOwnEntities() {
        assertThat(get("/v1/visitors?entity=17&merge-events=true").status()).isEqualTo(200);
        assertThat(CountsEndpoint.PARAMETERS.keySet())
                .filteredOn(name -> !ScopedAccess.COUNTS.allowed().contains(name))
                .containsExactly("all");
        assertThat(ScopedAccess.TOP.allowed()).containsAll(TopEndpoint.PARAMETERS.keySet());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "by=listing",
                "entity=17",
                "entity=17&by=",
                "entity=17&by=%20",
                "entity=17&trending=true",
                "entity=&by=listing",
                "entity=18&by=listing",
                "entity=17&by=listing&kind=listing"
            })
    void noTopListReachesPastItsEntities(String query) {
        assertThat(get("/v1/top?" + query).status()).isEqualTo(403);
    }

    @Test
    void allHistoryIsThatOfItsOwnEntities() {
        source.add("17", new Series("agency", "view"), NOW.minus(Duration.ofDays(1)), 1)
                .add("17", new Series("listing", "hidden"), NOW.minus(Duration.ofDays(2)), 1)
                .add("18", new Series("agency", "view"), NOW.minus(Duration.ofDays(3)), 1);
        Client server = serve("master", new TokenKeys(List.of(Jwts.SECRET), null));
        String path = OWN + "&last=all&step=day";

        assertThat(get(server, path, Jwts.of("17")).at("/periods")).isEqualTo("['2027-01-03','2027-01-04']");
        assertThat(get(server, path, "master").at("/periods")).startsWith("['2027-01-01',");
    }

    @Test
    void metricsNeedTheServersTokenOnceAKeyIsSet() {
        Routes routes = Routes.basic().open("/metrics", request -> Reply.healthy());
        HttpSettings settings = new HttpSettings("127.0.0.1", 0, "master");
        Client server = serve(settings.with(new TokenKeys(List.of(Jwts.SECRET), null), List.of()), routes);

        assertThat(server.get("/metrics").status()).isEqualTo(401);
        assertThat(get(server, "/metrics", Jwts.of("17")).status()).isEqualTo(403);
        assertThat(get(server, "/metrics", "master").status()).isEqualTo(200);
        assertThat(server.get(Routes.LIVE).status()).isEqualTo(200);
        assertThat(serve(settings, routes).get("/metrics").status()).isEqualTo(200);
    }

    @Test
    void aFailedRequestLeavesNoTokenInTheDebugLog() {
        Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        String token = Jwts.of("17");
        source.beforeRead = () -> {
            throw new IllegalStateException("a bug");
        };
        log.start();
        root.addAppender(log);
        Logging.setLevel(LogLevel.DEBUG);
        try {
            assertThat(client.get(OWN + "&access_token=" + token).status()).isEqualTo(500);
        } finally {
            Logging.setLevel(LogLevel.INFO);
            root.detachAppender(log);
        }

        assertThat(log.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .contains("A request failed")
                .noneMatch(line -> line.contains(token));
    }

    @Test
    void messagesTellNothingOfTheStore() {
        assertThat(get(OWN + "&event=hiden").body()).doesNotContain("unknownEvents", "hidden");
        assertThat(get(OWN + "&from=yesterday").body()).contains("must be a date");
        assertThat(get(OWN + "&where=device=tv").body()).contains("told no more");

        source.coverage = new Coverage(NOW, List.of(), null, 4_321);
        assertThat(get(OWN).body()).contains("overflow").doesNotContain("4321");

        source.beforeRead = () -> {
            throw new UnavailableException("redis-7.internal is down");
        };
        assertThat(get(OWN)).isEqualTo(new Client.Got(503, "{\"error\":\"the store cannot be read\"}\n"));
    }

    @Test
    void everyConfiguredKeyIsValidAndAKeyAloneClosesReads() {
        assertThat(get(client, OWN, Jwts.hs256(Jwts.claims("17", 600), OLD_SECRET))
                        .status())
                .isEqualTo(200);
        assertThat(client.get(OWN).status()).isEqualTo(401);
        assertThat(get(client, OWN, Jwts.SECRET).status()).isEqualTo(401);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'kind':'agency','entities':['17']}",
                "{'exp':null,'kind':'agency','entities':['17']}",
                "{'exp':1700000000000,'kind':'agency','entities':['17']}",
                "{'exp':9000000000,'entities':['17']}",
                "{'exp':9000000000,'kind':'agency'}",
                "{'exp':9000000000,'kind':'agency','entities':'17'}",
                "{'exp':9000000000,'kind':'agency','entities':['17','']}",
                "{'exp':9000000000,'nbf':8000000000,'kind':'agency','entities':['17']}",
                "null",
                "[]"
            })
    void aTokenWithBadClaimsIsRefused(String claims) {
        assertThat(get(client, OWN, Jwts.hs256(claims, Jwts.SECRET)).status()).isEqualTo(401);
    }

    @Test
    void onlyAScopedTokenMayStandInALink() {
        Client server = serve("master", new TokenKeys(List.of(Jwts.SECRET), null));

        assertThat(server.get(OWN + "&access_token=" + Jwts.of("17")).status()).isEqualTo(200);
        assertThat(server.get(OWN + "&access_token=" + Jwts.of("18")).status()).isEqualTo(403);
        assertThat(server.get(OWN + "&access_token=master").status()).isEqualTo(401);
        assertThat(get(server, "/v1/counts?all=true", "master").status()).isEqualTo(200);
    }

    private static String signed(String algorithm, String keyId, PrivateKey key) throws Exception {
        String content = Jwts.content("{'alg':'" + algorithm + "','kid':'" + keyId + "'}", Jwts.claims("17", 3_600));
        Signature signature =
                Signature.getInstance(algorithm.equals("RS256") ? "SHA256withRSA" : "SHA256withECDSAinP1363Format");
        signature.initSign(key);
        signature.update(content.getBytes(StandardCharsets.UTF_8));
        return content + "." + Jwts.encode(signature.sign());
    }

    private Client serveWithKeysAt(Routes.Endpoint jwks) {
        Client issuer = serve(new HttpSettings("127.0.0.1", 0, null), new Routes().open("/jwks", jwks));
        return serve("master", new TokenKeys(List.of(), URI.create("http://127.0.0.1:" + issuer.port() + "/jwks")));
    }

    @Test
    void takesPublishedKeysAlsoOneThatIsAddedLater() throws Exception {
        RSAKey rsa = new RSAKeyGenerator(2048).keyID("r").generate();
        ECKey ec = new ECKeyGenerator(Curve.P_256).keyID("e").generate();
        PrivateKey stranger = new ECKeyGenerator(Curve.P_256).generate().toPrivateKey();
        AtomicReference<List<JWK>> published = new AtomicReference<>(List.of(rsa));
        Client server = serveWithKeysAt(request -> new Reply(
                200, "application/json", StandardCharsets.UTF_8.encode(new JWKSet(published.get()).toString())));

        assertThat(get(server, OWN, signed("RS256", "r", rsa.toPrivateKey())).status())
                .isEqualTo(200);
        published.set(List.of(rsa, ec));
        assertThat(get(server, OWN, signed("ES256", "e", ec.toPrivateKey())).status())
                .isEqualTo(200);
        for (String keyId : List.of("e", "r", "x", "y", "z")) {
            assertThat(get(server, OWN, signed("ES256", keyId, stranger)).status())
                    .as(keyId)
                    .isEqualTo(401);
        }
        assertThat(get(
                                server,
                                OWN,
                                Jwts.hs256(
                                        Jwts.claims("17", 600), rsa.getModulus().toString()))
                        .status())
                .isEqualTo(401);
        assertThat(get(server, OWN, signed("RS256", "r", rsa.toPrivateKey())).status())
                .isEqualTo(200);
    }

    @Test
    void keysThatCannotBeFetchedAreTheServersFault() throws Exception {
        Client server = serveWithKeysAt(request -> Reply.error(500, "down", null));
        String token =
                signed("ES256", "e", new ECKeyGenerator(Curve.P_256).generate().toPrivateKey());

        for (int i = 0; i < 4; i++) {
            assertThat(get(server, OWN, token).status()).isEqualTo(503);
        }
        assertThat(get(server, OWN, "master").status()).isEqualTo(200);
    }

    private static HttpResponse<String> fromPage(Client server, String method, String origin) throws Exception {
        return HTTP.send(
                request(server, OWN)
                        .header("Origin", origin)
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void onlyListedPagesMayCallAndOnlyWhereATokenIsNeeded() throws Exception {
        String allow = "Access-Control-Allow-Origin";
        Client open = serve(null, TokenKeys.NONE);

        assertThat(fromPage(client, "OPTIONS", PAGE).statusCode()).isEqualTo(200);
        for (String method : List.of("OPTIONS", "GET")) {
            assertThat(fromPage(client, method, PAGE).headers().firstValue(allow))
                    .contains(PAGE);
            assertThat(fromPage(client, method, "https://other.example")
                            .headers()
                            .firstValue(allow))
                    .isEmpty();
            assertThat(fromPage(open, method, PAGE).headers().firstValue(allow)).isEmpty();
        }
    }

    @Test
    void oneScopeCannotUseUpTheServer() throws Exception {
        int sent = 100;
        CompletableFuture<Void> redis = new CompletableFuture<>();
        CountDownLatch stuck = new CountDownLatch(2);
        CountDownLatch refused = new CountDownLatch(sent - 32);
        AtomicInteger reads = new AtomicInteger();
        source.beforeRead = () -> {
            reads.incrementAndGet();
            stuck.countDown();
            redis.join();
        };
        List<CompletableFuture<Integer>> statuses = new ArrayList<>();
        try {
            for (int i = 0; i < sent; i++) {
                String token = Jwts.hs256(Jwts.claims("17", 3_600 + i), Jwts.SECRET);
                statuses.add(HTTP.sendAsync(
                                request(client, OWN)
                                        .header("Authorization", "Bearer " + token)
                                        .build(),
                                HttpResponse.BodyHandlers.ofString())
                        .thenApply(HttpResponse::statusCode)
                        .whenComplete((status, failure) -> refused.countDown()));
            }
            refused.await();
            stuck.await();
            source.beforeRead = () -> {};

            assertThat(get(client, "/v1/counts?entity=18", Jwts.of("18")).status())
                    .isEqualTo(200);
            assertThat(reads).hasValue(2);
        } finally {
            redis.complete(null);
        }
        assertThat(statuses.stream()
                        .map(CompletableFuture::join)
                        .collect(Collectors.groupingBy(status -> status, Collectors.counting())))
                .isEqualTo(Map.of(200, 32L, 429, 68L));
    }

    @Test
    void aScopesMemoryIsAPartOfTheWhole() {
        MemoryBudget whole = new MemoryBudget(1_000);
        MemoryBudget part = whole.part(400);
        MemoryBudget.Reservation scoped = part.newReservation();
        MemoryBudget.Reservation other = whole.newReservation();

        assertThatThrownBy(() -> scoped.add(401)).isInstanceOf(MemoryBudget.ExceededException.class);
        other.add(700);
        assertThatThrownBy(() -> scoped.add(400)).isInstanceOf(MemoryBudget.ExceededException.class);
        other.resize(600);
        scoped.add(400);
        assertThatThrownBy(() -> other.add(1)).isInstanceOf(MemoryBudget.ExceededException.class);
        scoped.release();
        other.add(400);
    }
}
