package dev.tally.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tally.event.Resolution;
import dev.tally.fault.SettingException;
import dev.tally.http.Client;
import dev.tally.http.OpenApi;
import dev.tally.http.api.QueryApi;
import dev.tally.query.MemorySource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class HttpServiceTest {
    private static final String COUNTS = "/v1/counts?entity=1";
    private static final Executor THREADS = task -> new Thread(task).start();

    private final Routes routes = QueryApi.routes(new MemorySource("UTC", Resolution.DAY));

    private HttpService start(String token) {
        return HttpService.start(new HttpSettings("127.0.0.1", 0, token), routes);
    }

    private static String raw(HttpService service, String line, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
            String head = line + " HTTP/1.1\r\nConnection: close\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
            socket.getOutputStream().write(head.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void aTokenGuardsCountsButNotProbes() {
        try (HttpService service = start("s3cret")) {
            Client client = new Client(service.port());

            assertThat(client.get(COUNTS, "Authorization", "Bearer s3cret").status())
                    .isEqualTo(200);
            assertThat(client.get(COUNTS, "Authorization", "Bearer S3CRET").status())
                    .isEqualTo(401);
            assertThat(OpenApi.checkCounts(client.get(COUNTS)).status()).isEqualTo(401);
            assertThat(client.post("/v1/counts", "{'entities':[1]}").status()).isEqualTo(401);
            assertThat(client.get("/health/ready").status()).isEqualTo(200);
        }
    }

    @Test
    void anAddressOtherThanLoopbackIsNotOpenedWithoutAToken() {
        assertThatThrownBy(() -> HttpService.start(new HttpSettings("0.0.0.0", 0, null), routes))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("needs a token");
    }

    @Test
    void loopbackAnswersOnlyToLocalNames() throws IOException {
        try (HttpService service = start(null)) {
            assertThat(raw(service, "GET " + COUNTS, "Host: localhost:1")).startsWith("HTTP/1.1 200");
            assertThat(raw(service, "GET " + COUNTS, "Host: [::1]:1")).startsWith("HTTP/1.1 200");
            assertThat(raw(service, "GET " + COUNTS, "Host: localhost.example")).startsWith("HTTP/1.1 403");
            assertThat(raw(service, "GET " + COUNTS, "Host: 127.0.0.1.example")).startsWith("HTTP/1.1 403");
        }
    }

    @Test
    void everyErrorIsJson() throws IOException {
        routes.get("/bug", request -> {
            throw new IllegalStateException("a deliberate bug");
        });
        try (HttpService service = start(null)) {
            String host = "Host: localhost";
            assertThat(raw(service, "GET /v1/count", host)).contains(" 404 ", "{\"error\"", "did you mean /v1/counts");
            assertThat(raw(service, "PUT /v1/counts", host)).contains(" 405 ", "Allow: GET, POST", "{\"error\"");
            assertThat(raw(service, "GET /%zz", host)).contains(" 400 ", "{\"error\"");
            assertThat(raw(service, "GET /bug", host))
                    .contains(" 500 ", "{\"error\"")
                    .doesNotContain("deliberate");
            assertThat(raw(service, "POST /v1/counts", host, "Content-Length: 9000000"))
                    .contains(" 413 ", "{\"error\"");
            assertThat(raw(service, "GET /" + "x".repeat(HttpService.MAX_HEADER_BYTES), host))
                    .contains(" 414 ", "POST");
        }
    }

    @Test
    void aTakenPortSaysWhatToDo() {
        try (HttpService first = start(null)) {
            assertThatThrownBy(() -> HttpService.start(new HttpSettings("127.0.0.1", first.port(), null), routes))
                    .isInstanceOf(SettingException.class)
                    .hasMessageContainingAll("127.0.0.1:" + first.port(), "its own --http", "--http off");
        }
    }

    @Test
    void aStopFailsReadinessAndStillAnswersNewAndSlowRequests() throws InterruptedException {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Reply> slowReply = new CompletableFuture<>();
        routes.get("/slow", request -> {
            entered.complete(null);
            return slowReply.join();
        });
        HttpService service = HttpService.start(new HttpSettings("127.0.0.1", 0, null, Duration.ofMinutes(5)), routes);
        Client client = new Client(service.port());
        assertThat(client.get(COUNTS).status()).isEqualTo(200);
        CompletableFuture<Client.Got> slow = CompletableFuture.supplyAsync(() -> client.get("/slow"), THREADS);
        entered.join();

        Thread closing = new Thread(service::close);
        closing.start();
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> client.get("/health/ready").status() == 503);
        assertThat(client.get(COUNTS).status()).isEqualTo(200);

        // Ends the drain. The reply outlasts the second for which Jetty then lets a connection idle.
        closing.interrupt();
        var unused = slowReply.completeOnTimeout(Reply.json(200, json -> {}), 1_500, TimeUnit.MILLISECONDS);
        assertThat(slow.join().status()).isEqualTo(200);
        closing.join();
    }
}
