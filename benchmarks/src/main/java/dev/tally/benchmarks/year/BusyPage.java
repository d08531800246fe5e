package dev.tally.benchmarks.year;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.http.api.QueryApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.local.Ports;
import dev.tally.query.top.Ranking.Row;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import redis.clients.jedis.Jedis;

/** Asks Tally's server for top lists, as a site's page would. */
final class BusyPage implements AutoCloseable {
    private static final int KEPT_REQUESTS = 500;
    private static final int PAUSE_MILLIS = 5;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpService server;
    private final Jedis redis;

    BusyPage(TallyStore store, Jedis redis) {
        this.redis = redis;
        server = HttpService.start(
                new HttpSettings(Ports.HOST, 0, null, Duration.ZERO), QueryApi.routes(store.reader()));
    }

    void compareKept(Year year, List<TopQuestion> questions) throws IOException, InterruptedException {
        System.out.print("\n" + Table.header("Range", "First answer over HTTP ms", "Kept answer p50 ms"));
        for (TopQuestion question : questions) {
            long began = System.nanoTime();
            JsonNode answer = JSON.readTree(get(question.path()));
            while (answer.has("progressPercent") && !answer.has("entities")) {
                Thread.sleep(PAUSE_MILLIS);
                answer = JSON.readTree(get(question.path()));
            }
            double first = (System.nanoTime() - began) / 1e6;
            question.check(rows(answer), question.expected(year));
            double[] millis = new double[KEPT_REQUESTS];
            for (int request = 0; request < millis.length; request++) {
                millis[request] = time(question.path());
            }
            double kept = new Samples(millis).median();
            System.out.print(Table.row(question.label(), first, kept));
        }
    }

    private static List<Row> rows(JsonNode answer) {
        return answer.required("entities").valueStream().map(TopQuestion::row).toList();
    }

    void keepAsking(Year year, Duration time) throws IOException, InterruptedException {
        System.out.print(
                "\n" + Table.header("The page asks for", "Requests a second", "Redis, % of a core", "PING p99 ms"));
        String today = new TopQuestion("", year.lastDay(), year.lastDay()).path();
        keepAsking("Today's list", time, () -> today);
        SplittableRandom random = new SplittableRandom(1);
        keepAsking("Another range each time", time, () -> {
            int first = random.nextInt(Year.DAYS);
            return new TopQuestion("", year.date(first), year.date(random.nextInt(first, Year.DAYS))).path();
        });
    }

    private void keepAsking(String label, Duration time, Supplier<String> paths)
            throws IOException, InterruptedException {
        List<Double> pingMillis = new ArrayList<>();
        double cpu = RedisGauges.read(redis).cpuSeconds();
        long began = System.nanoTime();
        while (System.nanoTime() - began < time.toNanos()) {
            get(paths.get() + "&wait=0");
            long sent = System.nanoTime();
            redis.ping();
            pingMillis.add((System.nanoTime() - sent) / 1e6);
            Thread.sleep(PAUSE_MILLIS);
        }
        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.print(Table.row(
                label,
                pingMillis.size() / seconds,
                100 * (RedisGauges.read(redis).cpuSeconds() - cpu) / seconds,
                Samples.of(pingMillis, Double::doubleValue).percentile(99)));
    }

    private double time(String path) throws IOException {
        long began = System.nanoTime();
        get(path);
        return (System.nanoTime() - began) / 1e6;
    }

    /** The body, also of a refusal. */
    private byte[] get(String path) throws IOException {
        URI address = URI.create("http://" + Ports.HOST + ":" + server.port() + path);
        HttpURLConnection call = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
        try (InputStream body = call.getResponseCode() < HttpURLConnection.HTTP_BAD_REQUEST
                ? call.getInputStream()
                : call.getErrorStream()) {
            return body.readAllBytes();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
