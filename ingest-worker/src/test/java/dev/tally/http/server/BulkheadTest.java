package dev.tally.http.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.support.MemoryBudget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class BulkheadTest {
    private final CompletableFuture<Reply> stalled = new CompletableFuture<>();
    private final CountDownLatch everyThreadStalled = new CountDownLatch(Router.API_THREADS);

    private final Routes routes = Routes.basic()
            .open(Routes.READY, request -> stalled.join())
            .get("/stall", request -> {
                everyThreadStalled.countDown();
                return stalled.join();
            })
            .get("/huge", request -> {
                MemoryBudget.charge(Runtime.getRuntime().maxMemory());
                return Reply.healthy();
            })
            .post("/echo", request -> new Reply(200, "text/plain", ByteBuffer.wrap(RequestBody.of(request))));

    @AutoClose
    final HttpService service = HttpService.start(new HttpSettings("127.0.0.1", 0, null), routes);

    private final Client client = new Client(service.port());

    @Test
    void stalledEndpointsSilenceNoOtherProbeAndAreAllAnsweredLater() throws InterruptedException {
        List<CompletableFuture<Client.Got>> calls = Stream.of("/stall", Routes.READY)
                .flatMap(path -> Stream.generate(() -> path).limit(110))
                .map(path -> CompletableFuture.supplyAsync(() -> client.get(path), task -> new Thread(task).start()))
                .toList();
        try {
            everyThreadStalled.await();
            assertThat(client.get(Routes.LIVE).status()).isEqualTo(200);
        } finally {
            stalled.complete(Reply.healthy());
        }
        assertThat(calls).allMatch(call -> call.join().status() == 200);
    }

    @Test
    void aRequestThatCanNeverFitIsNotToldToRetry() {
        assertThat(client.get("/huge").status()).isEqualTo(400);
    }

    @Test
    void aBodyOfUnknownLengthArrivesWholeOrIsRefusedAudibly() throws IOException, InterruptedException {
        String text = "0123456".repeat(100_000);
        assertThat(postInChunks(text).body()).isEqualTo(text);
        assertThat(postInChunks(text.repeat(20)).statusCode()).isEqualTo(413);
        assertThat(client.post("/echo", text.repeat(20)).status()).isEqualTo(413);
    }

    private HttpResponse<String> postInChunks(String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + service.port() + "/echo"))
                .version(HttpClient.Version.HTTP_1_1)
                .expectContinue(true)
                .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body.getBytes(UTF_8))))
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void aTransferHasThirtySecondsAndOneMoreForEach64KiB() {
        TransferDeadline deadline = new TransferDeadline(System.nanoTime() - TimeUnit.HOURS.toNanos(1));

        assertThat(deadline.isMissed((3_600 - 31) << 16)).isTrue();
        assertThat(deadline.isMissed(Duration.ofMinutes(70).toSeconds() << 16)).isFalse();
    }
}
