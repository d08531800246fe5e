package dev.tally.benchmarks.steady;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.local.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Workers on one store. Counts are read from the first one's HTTP API, so the jar may be of any release. */
final class TallyWorkers implements AutoCloseable {
    static final long PATIENCE_NANOS = Duration.ofMinutes(2).toNanos();
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<Jvm> jvms = new ArrayList<>();
    private final String countsUrl;

    TallyWorkers(int count, LocalDate day, IntFunction<Jvm> startOnPort) {
        int port = Ports.free();
        countsUrl = "http://%s:%d/v1/counts?from=%s&to=%s".formatted(Ports.HOST, port, day, day);
        for (int worker = 0; worker < count; worker++) {
            jvms.add(startOnPort.apply(worker == 0 ? port : Ports.free()));
        }
    }

    double cpuSeconds() {
        return jvms.stream().mapToDouble(jvm -> jvm.sample().cpuSeconds()).sum();
    }

    long countedEvents() {
        return read("&all=true").findValues("total").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
    }

    /** Those of the entities that have a count. */
    List<String> counted(List<String> entities) {
        return read("&entity=" + String.join("&entity=", entities))
                .path("entities")
                .valueStream()
                .filter(entity -> !entity.path("counters").isEmpty())
                .map(entity -> entity.path("entity").asText())
                .toList();
    }

    /** Throws if a worker has died, or a wait has gone on for too long. */
    void checkProgress(long waitingSinceNanos) {
        for (Jvm jvm : jvms) {
            if (!jvm.isAlive() || System.nanoTime() - waitingSinceNanos > PATIENCE_NANOS) {
                throw jvm.failure("did not catch up");
            }
        }
    }

    private JsonNode read(String parameters) {
        try (InputStream body = URI.create(countsUrl + parameters).toURL().openStream()) {
            return JSON.readTree(body);
        } catch (IOException notReadyYet) {
            return MissingNode.getInstance();
        }
    }

    void stop() {
        jvms.forEach(Jvm::stop);
    }

    @Override
    public void close() {
        jvms.forEach(Jvm::close);
    }
}
