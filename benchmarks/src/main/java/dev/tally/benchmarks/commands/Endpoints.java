package dev.tally.benchmarks.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.report.Samples;
import dev.tally.local.Ports;
import dev.tally.local.Scratch;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** Times the servers, one request at a time over a kept connection. */
final class Endpoints {
    private static final int POSTED_LISTINGS = 1_000;
    private static final int EVENTS_A_REQUEST = 1_000;
    private static final Duration ASKING = Duration.ofSeconds(1);

    private final Release release;
    private final Broker broker;
    private final CommandFixture bench;
    private final Report report;
    private final String address = Ports.HOST + ":" + Ports.free();

    Endpoints(Release release, Broker broker, CommandFixture bench, Report report) {
        this.release = release;
        this.broker = broker;
        this.bench = bench;
        this.report = report;
    }

    void serve() throws Exception {
        bench.prepare(TimedCommand.SERVE);
        String listings = IntStream.rangeClosed(1, POSTED_LISTINGS)
                .mapToObj(CommandFixture::listing)
                .collect(Collectors.joining(","));
        try (Jvm server = start("serve", "--redis", bench.redis.url(), "--name", bench.name)) {
            read(server, "GET /v1/counts", "/v1/counts?last=60d&entity=" + CommandFixture.listing(1), null);
            read(server, "POST /v1/counts", "/v1/counts", "{\"last\": \"60d\", \"entities\": [" + listings + "]}");
            read(server, "GET /v1/top", "/v1/top?event=view&last=60d", null);
        }
    }

    void serveVisitors() throws Exception {
        bench.prepare(TimedCommand.SERVE_VISITORS);
        try (Jvm server = start("serve", "--redis", bench.redis.url(), "--name", bench.name + "-uniques")) {
            read(server, "GET /v1/visitors", "/v1/visitors?last=2m&entity=" + CommandFixture.listing(1), null);
        }
    }

    /** Beside fetching the same answer ready-made from Redis. */
    private void read(Jvm server, String label, String path, @Nullable String json) throws Exception {
        byte[] body = json == null ? null : json.getBytes(UTF_8);
        byte[] key = "answer".getBytes(UTF_8);
        try (Jedis jedis = bench.redis.connect()) {
            long start = System.nanoTime();
            byte[] answer = call(path, body);
            report.row(label + ", first", bench, new Timing(Timing.secondsSince(start), Double.NaN), null);
            jedis.set(key, answer);
            Timing tally = new Timing(
                    medianSeconds(() -> call(path, body)), server.sample().peakResidentMb());
            report.row(label, bench, tally, new Timing(medianSeconds(() -> jedis.get(key)), Double.NaN));
            jedis.del(key);
        }
    }

    private static double medianSeconds(Callable<byte[]> request) throws Exception {
        List<Double> seconds = new ArrayList<>();
        for (long end = System.nanoTime() + ASKING.toNanos(); System.nanoTime() < end; ) {
            long start = System.nanoTime();
            request.call();
            seconds.add(Timing.secondsSince(start));
        }
        return Samples.of(seconds, each -> each).median();
    }

    /** Until Kafka has every event, beside appending each request to a file and syncing it. */
    void collect() throws Exception {
        List<byte[]> requests = requests(bench.file.path());
        Path spool = Scratch.directory("spool");
        String topic = broker.topics().create("collected", CommandFixture.PARTITIONS);
        try (Jvm server = start(
                "collect",
                "--kafka",
                broker.address(),
                "--topic",
                topic,
                "--spool",
                spool + "/spool",
                "--name",
                bench.name)) {
            long start = System.nanoTime();
            for (byte[] request : requests) {
                call("/v1/events", request);
            }
            while (!new String(call("/metrics", null), UTF_8).matches("(?s).*\ntally_spool_bytes\\S* 0(\\.0)?\n.*")) {
                Thread.sleep(20);
            }
            Timing tally =
                    new Timing(Timing.secondsSince(start), server.sample().peakResidentMb());
            new Shell(spool, Map.of())
                    .time("test $(kcat -b %s -t %s -C -e -q -f . | wc -c) = %d"
                            .formatted(broker.address(), topic, bench.file.events()));
            report.row("POST /v1/events", bench, tally, appendAndSync(requests, spool.resolve("plain")));
        }
        Scratch.delete(spool);
    }

    private static List<byte[]> requests(Path file) throws IOException {
        List<byte[]> requests = new ArrayList<>();
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            while (lines.ready()) {
                requests.add(lines.lines()
                        .limit(EVENTS_A_REQUEST)
                        .collect(Collectors.joining("\n"))
                        .getBytes(UTF_8));
            }
        }
        return requests;
    }

    private static Timing appendAndSync(List<byte[]> requests, Path file) throws IOException {
        long start = System.nanoTime();
        try (FileOutputStream out = new FileOutputStream(file.toFile())) {
            for (byte[] request : requests) {
                out.write(request);
                out.getChannel().force(false);
            }
        }
        return new Timing(Timing.secondsSince(start), Double.NaN);
    }

    private Jvm start(String... command) throws InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(command));
        arguments.addAll(List.of("--http", address));
        long start = System.nanoTime();
        Jvm server = release.startServer(arguments);
        while (!server.output().contains("Serving http")) {
            if (!server.isAlive()) {
                throw server.failure("ended at its start");
            }
            Thread.sleep(10);
        }
        report.row(
                command[0] + ", start-up",
                bench,
                new Timing(Timing.secondsSince(start), server.sample().peakResidentMb()),
                null);
        return server;
    }

    /** Throws unless the status is one of success. */
    private byte[] call(String path, byte @Nullable [] body) throws IOException {
        HttpURLConnection http = (HttpURLConnection)
                URI.create("http://" + address + path).toURL().openConnection();
        if (body != null) {
            http.setDoOutput(true);
            try (OutputStream out = http.getOutputStream()) {
                out.write(body);
            }
        }
        try (InputStream answer = http.getInputStream()) {
            return answer.readAllBytes();
        }
    }
}
