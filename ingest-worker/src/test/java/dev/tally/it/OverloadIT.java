package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.local.Ports;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large and slow requests, against processes with a heap of 256 MB. */
class OverloadIT {
    private static final String COUNTS = "/v1/counts";
    private static final String SMALL = COUNTS + "?entity=0&last=7d";
    private static final int ENTITIES = 540;
    private static final int EVENTS = 20;
    /** Its answer takes 9 MB. */
    private static final String LARGE = "{\"last\":\"365d\",\"entities\":"
            + IntStream.range(0, ENTITIES).boxed().toList() + "}";

    private static final Executor THREADS = task -> new Thread(task).start();

    @AutoClose
    final Site site = new Site().set("--shards", "8").createTopic(1);

    private final Client client = new Client(Ports.free());

    private TallyProcess spawn(String... command) {
        String[] listening = {"--http", "127.0.0.1:" + client.port(), "--drain", "0"};
        TallyProcess tally = site.spawn(
                Stream.concat(Stream.of(command), Stream.of(listening)).toArray(String[]::new));
        tally.awaitLog("Serving");
        site.await(() -> assertThat(client.get("/health/ready").status()).isEqualTo(200));
        return tally;
    }

    private TallyProcess spawnWithCounts(String command) {
        Instant now = Instant.now();
        site.send(IntStream.range(0, ENTITIES * EVENTS)
                .mapToObj(i -> Event.of("" + i / EVENTS, "event" + i % EVENTS).withTime(now))
                .toList());
        site.catchUp();
        return spawn(command);
    }

    private static <T> List<T> atOnce(int count, Supplier<T> call) {
        return Stream.generate(() -> CompletableFuture.supplyAsync(call, THREADS)).limit(count).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }

    /** Sooner than a silent client's connection times out, which would free a thread. */
    private void assertAnswered(String... paths) {
        for (String path : paths) {
            assertThat(CompletableFuture.supplyAsync(() -> client.get(path).status(), THREADS))
                    .as(path)
                    .succeedsWithin(Duration.ofSeconds(20))
                    .isEqualTo(200);
        }
    }

    private static void assertServedOrToldToRetry(List<String> heads, int served) {
        assertThat(heads)
                .allSatisfy(
                        head -> assertThat(head).matches("(?s)HTTP/1.1 (" + served + " .*|503 .*Retry-After: 1\r\n.*)"))
                .anyMatch(head -> head.startsWith("HTTP/1.1 " + served));
    }

    private void assertRecovers(TallyProcess tally) {
        site.await(() -> {
            Client.Got got = client.post(COUNTS, LARGE);
            assertThat(got.status()).isEqualTo(200);
            assertThat(got.body().length()).isGreaterThan(8_000_000);
            assertThat(got.json().at("/sum/counters").findValuesAsText("total"))
                    .hasSize(EVENTS)
                    .containsOnly("" + ENTITIES);
        });
        assertThat(tally.log()).doesNotContain("OutOfMemory", "A request failed");
        tally.stop().assertSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "serve"})
    void answersThatNobodyReadsTakeBoundedMemory(String command) {
        TallyProcess tally = spawnWithCounts(command);
        byte[] body = LARGE.getBytes(UTF_8);
        try (RawClients slow = new RawClients(client.port())) {
            List<String> heads = atOnce(30, () -> RawClients.head(slow.post(COUNTS, body.length, body)));

            assertServedOrToldToRetry(heads, 200);
            assertAnswered("/health/live", "/health/ready", SMALL);
        }
        assertRecovers(tally);
    }

    @Test
    void largeBodiesTakeBoundedMemoryWhileCountingGoesOn() throws IOException {
        TallyProcess worker = spawnWithCounts("run");
        int length = 8_000_000;
        byte[] allButLast = ("{\"entity\":\"0\"" + " ".repeat(length - 14)).getBytes(UTF_8);
        try (RawClients slow = new RawClients(client.port())) {
            List<Socket> sockets = atOnce(32, () -> slow.post(COUNTS, length, allButLast));
            assertAnswered("/health/live", "/health/ready", "/metrics", SMALL);
            site.send(List.of(Event.of("other", "view").withTime(Instant.now())));

            List<String> heads = new ArrayList<>();
            for (Socket socket : sockets) {
                socket.getOutputStream().write('}');
                heads.add(RawClients.head(socket));
            }
            assertServedOrToldToRetry(heads, 200);
        }
        site.awaitExact();
        assertRecovers(worker);
    }

    @Test
    void slowBodiesSilenceNothing() {
        spawn("run");
        try (RawClients slow = new RawClients(client.port())) {
            atOnce(200, () -> slow.post(COUNTS, 8_000_000, new byte[] {'{'}));

            assertAnswered("/health/live", "/health/ready", "/metrics", SMALL);
        }
    }

    @Test
    void aQuestionThatCannotFitIsRefusedAndCostsOthersNothing() {
        TallyProcess worker = spawnWithCounts("run");
        String question = "{'last':'7d','entities':"
                + IntStream.range(0, 20_000).boxed().toList() + ",'events':"
                + IntStream.range(0, EVENTS).mapToObj(i -> "'event" + i + "'").toList() + "}";

        assertThat(atOnce(4, () -> client.post(COUNTS, question))).allSatisfy(got -> {
            assertThat(got.status()).isIn(400, 503);
            assertThat(got.body()).contains("memory");
        });
        assertRecovers(worker);
    }

    @Test
    void manyQuestionsAboutAFloodOfEventNamesTakeBoundedMemory() {
        Instant now = Instant.now();
        site.send(IntStream.range(0, 150_000)
                .mapToObj(i -> Event.of("0", "junk" + i).withTime(now))
                .toList());
        site.catchUp();
        TallyProcess serve = spawn("serve");

        assertThat(atOnce(60, () -> client.get(SMALL).status()))
                .as(serve::log)
                .isSubsetOf(200, 503)
                .contains(200);
        assertThat(serve.log()).doesNotContain("OutOfMemory");
    }

    @Test
    void clientsThatTrickleOrFallSilentLoseTheirMemory() throws IOException, InterruptedException {
        TallyProcess serve = spawnWithCounts("serve");
        byte[] body = LARGE.getBytes(UTF_8);
        try (RawClients slow = new RawClients(client.port())) {
            atOnce(10, () -> RawClients.head(slow.post(COUNTS, body.length, body)));
            Socket silent = slow.post(COUNTS, 1_000, new byte[] {'{'});
            Socket trickling = slow.post(COUNTS, 1_000, new byte[] {'{'});
            for (int second = 0; second < 120 && trickling.getInputStream().available() == 0; second++) {
                trickling.getOutputStream().write(' ');
                Thread.sleep(1_000);
            }

            assertThat(RawClients.head(trickling)).startsWith("HTTP/1.1 408");
            assertThat(RawClients.head(silent)).startsWith("HTTP/1.1 408");
            assertRecovers(serve);
        }
    }

    @Test
    void unfinishedHeadersTakeBoundedMemory() {
        TallyProcess worker = spawnWithCounts("run");
        byte[] longValue = ("GET / HTTP/1.1\r\nX: " + "x".repeat(63_000)).getBytes(UTF_8);
        byte[] manyFields = ("GET / HTTP/1.1\r\n" + "a:b\r\n".repeat(1_000)).getBytes(UTF_8);
        try (RawClients slow = new RawClients(client.port())) {
            assertThat(RawClients.head(slow.send(manyFields))).startsWith("HTTP/1.1 431");
            // More than the server keeps at once.
            for (int i = 0; i < 1_200; i++) {
                slow.send(longValue);
            }
            assertThat(RawClients.head(slow.post(COUNTS, 12, "{\"all\":true}".getBytes(UTF_8))))
                    .startsWith("HTTP/1.1 200");
        }
        assertRecovers(worker);
    }

    @Test
    void eachOfManyLargeRequestsGetsAResponse() {
        TallyProcess worker = spawnWithCounts("run");
        String padded = LARGE + " ".repeat(7_000_000);

        List<Integer> statuses = atOnce(40, () -> client.post(COUNTS, padded).status());

        assertThat(statuses).isSubsetOf(200, 503).contains(200);
        assertRecovers(worker);
    }

    @Test
    void aCollectorRefusesBodiesPastItsMemoryAndCountsThoseThatItTook(@TempDir Path spool) throws IOException {
        TallyProcess collector = spawn("collect", "--spool", spool.toString());
        String event = "{\"entity\":7,\"event\":\"view\",\"time\":\"2026-03-04T12:00:00Z\"}";
        byte[] body = (event + " ".repeat(500_000)).getBytes(UTF_8);
        byte[] allButLast = Arrays.copyOf(body, body.length - 1);
        List<String> heads = new ArrayList<>();
        try (RawClients slow = new RawClients(client.port())) {
            List<Socket> sockets = CompletableFuture.supplyAsync(
                            () -> Stream.generate(() -> slow.post("/v1/events", body.length, allButLast))
                                    .limit(600)
                                    .toList(),
                            THREADS)
                    .orTimeout(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join();
            assertAnswered("/health/live", "/health/ready", "/metrics");
            assertThat(client.post("/v1/events", event).status()).isEqualTo(202);

            for (Socket socket : sockets) {
                socket.getOutputStream().write(' ');
                heads.add(RawClients.head(socket));
            }
        }
        assertServedOrToldToRetry(heads, 202);
        long taken = 1 + heads.stream().filter(head -> head.contains(" 202 ")).count();
        site.expected().add("entity", "7", "view", "2026-03-04", taken);
        site.start("run");
        site.awaitExact();
        collector.stop().assertSuccess();
    }
}
