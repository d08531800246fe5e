package dev.tally.it.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.it.Counts;
import dev.tally.it.Counts.Counter;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * Keeps asking for the watched entities over HTTP. No count may exceed what was sent, or fall short of what the answer's
 * asOf promises; and none may dip, unless Redis may have lost writes since the answer before.
 */
final class AnswerChecker {
    record Summary(long answers, long dated, long refusals, long dips) {}

    private static final Duration INTERVAL = Duration.ofMillis(200);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient client = HttpClient.newHttpClient();
    private final HttpRequest request;
    private final SentEvents ledger;
    private final LongSupplier lossPhase;
    private final CompletableFuture<Summary> outcome = new CompletableFuture<>();
    private volatile boolean stopped;

    /** {@code lossPhase} rises at the start and the end of each fault that can lose writes, so is odd during one. */
    AnswerChecker(String address, int days, SentEvents ledger, LongSupplier lossPhase) {
        String entities = String.join("&entity=", ledger.watched());
        this.request = HttpRequest.newBuilder(
                        URI.create("http://" + address + "/v1/counts?last=" + days + "d&entity=" + entities))
                .timeout(Duration.ofMinutes(1))
                .build();
        this.ledger = ledger;
        this.lossPhase = lossPhase;
        new Thread(this::run, "reader").start();
    }

    /** Throws if an answer has been wrong. */
    void check() {
        outcome.getNow(null);
    }

    Summary stop() {
        stopped = true;
        return outcome.join();
    }

    private void run() {
        try {
            outcome.complete(readUntilStopped());
        } catch (IOException | InterruptedException | RuntimeException e) {
            outcome.completeExceptionally(e);
        }
    }

    private Summary readUntilStopped() throws IOException, InterruptedException {
        long answers = 0;
        long dated = 0;
        long refusals = 0;
        long dips = 0;
        Map<Counter, Long> last = Map.of();
        long phaseBeforeLast = 0;
        for (; !stopped; Thread.sleep(INTERVAL.toMillis())) {
            long phase = lossPhase.getAsLong();
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() == 503) {
                refusals++;
                continue;
            }
            if (response.statusCode() != 200) {
                throw new IllegalStateException(response.statusCode() + ": " + response.body());
            }
            JsonNode answer = JSON.readTree(response.body());
            Map<Counter, Long> counts = counts(answer);
            checkBounds(counts, answer.get("asOf"));
            boolean mayDip = phaseBeforeLast % 2 == 1 || lossPhase.getAsLong() != phaseBeforeLast;
            dips += dipped(last, counts, mayDip) ? 1 : 0;
            answers++;
            dated += answer.hasNonNull("asOf") ? 1 : 0;
            last = counts;
            phaseBeforeLast = phase;
        }
        return new Summary(answers, dated, refusals, dips);
    }

    private void checkBounds(Map<Counter, Long> counts, JsonNode asOf) {
        Map<Counter, Long> sent = ledger.sent();
        counts.forEach((counter, count) -> {
            if (count > sent.getOrDefault(counter, 0L)) {
                throw new IllegalStateException(counter + " is " + count + ", but " + sent.get(counter) + " were sent");
            }
        });
        Instant time = asOf.isNull() ? Instant.MIN : Instant.parse(asOf.asText());
        for (Counter counter : sent.keySet()) {
            long count = counts.getOrDefault(counter, 0L);
            long promised = ledger.confirmedBefore(counter, time);
            if (count < promised) {
                throw new IllegalStateException(counter + " is " + count + ", but had " + promised + " as of " + time);
            }
        }
    }

    private static boolean dipped(Map<Counter, Long> before, Map<Counter, Long> now, boolean allowed) {
        for (Counter counter : before.keySet()) {
            long count = now.getOrDefault(counter, 0L);
            if (count < before.get(counter)) {
                if (!allowed) {
                    throw new IllegalStateException(counter + " fell from " + before.get(counter) + " to " + count);
                }
                return true;
            }
        }
        return false;
    }

    private static Map<Counter, Long> counts(JsonNode answer) {
        Counts counts = new Counts();
        JsonNode periods = answer.get("periods");
        for (JsonNode entity : answer.get("entities")) {
            for (JsonNode counter : entity.get("counters")) {
                for (int i = 0; i < periods.size(); i++) {
                    counts.add(
                            counter.get("kind").asText(),
                            entity.get("entity").asText(),
                            counter.get("event").asText(),
                            periods.get(i).asText(),
                            counter.get("series").get(i).asLong());
                }
            }
        }
        return counts.asMap();
    }
}
