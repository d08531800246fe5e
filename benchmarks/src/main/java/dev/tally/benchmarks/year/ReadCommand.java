package dev.tally.benchmarks.year;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.stage.Broker;
import dev.tally.benchmarks.stage.BrokerOptions;
import dev.tally.benchmarks.stage.JvmOptions;
import dev.tally.benchmarks.stage.TallyStore;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.http.HttpService;
import dev.tally.http.HttpSettings;
import dev.tally.http.QueryApi;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.store.CounterSource;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(name = "read", description = "One listing's daily year over HTTP, from the store and from a hash a listing.")
public final class ReadCommand implements Callable<Integer> {
    private static final int POPULAR_RANKS = 10_000;
    private static final int COMPARED_ANSWERS = 50;
    private static final ObjectMapper JSON = new ObjectMapper();

    @Option(names = "--every", description = "Both hold one listing in this many.")
    int every = 200;

    @Option(names = "--requests", description = "To each, after twice as many to warm up.")
    int requests = 10_000;

    @Mixin
    BrokerOptions brokerOptions = new BrokerOptions();

    @Mixin
    JvmOptions jvms = new JvmOptions();

    @Override
    public Integer call() throws Exception {
        try (LocalRedis server = LocalRedis.start("--appendonly", "no");
                Jedis redis = server.connect()) {
            Year year;
            TallyStore made;
            try (Broker broker = brokerOptions.start()) {
                year = new Year(
                        Ids.NUMERIC,
                        Year.REFERENCE_EVENTS_A_DAY,
                        every,
                        broker.topics().day());
                made = new RealPipeline(broker, jvms).newStore(server);
            }
            try (TallyStore store = made;
                    HttpService tally = serve(store.reader());
                    HttpService hashes = serve(new ListingHashes(redis, year))) {
                YearLoader.load(year, store);
                PeerLayout.LISTING.load(year, redis);
                compare(year, List.of(tally, hashes));
            }
        }
        return 0;
    }

    private void compare(Year year, List<HttpService> both) throws IOException {
        int[] all = IntStream.range(0, year.listings()).toArray();
        int[] popular = IntStream.of(all)
                .filter(listing -> year.rank(listing) <= POPULAR_RANKS)
                .toArray();
        for (int listing :
                new SplittableRandom(0).ints(COMPARED_ANSWERS, 0, all.length).toArray()) {
            if (!JSON.readTree(get(both.get(0), year, listing))
                    .required("entities")
                    .equals(JSON.readTree(get(both.get(1), year, listing)).required("entities"))) {
                throw new IllegalStateException(
                        "The answers differ for " + year.ids().of(listing));
            }
        }
        time(year, all, both);
        time(year, popular, both);
        System.out.print(Table.header(
                "Listings",
                "Tally p50 ms",
                "Tally p99 ms",
                "A hash a listing p50 ms",
                "p99 ms",
                "Times as fast, by p50"));
        print("Any", time(year, all, both));
        print("The most popular 1 %", time(year, popular, both));
    }

    /** One request at a time, to each server in turn. */
    private List<Samples> time(Year year, int[] listings, List<HttpService> both) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        double[][] millis = new double[both.size()][requests];
        for (int request = 0; request < requests; request++) {
            int listing = listings[random.nextInt(listings.length)];
            for (int side = 0; side < both.size(); side++) {
                long began = System.nanoTime();
                get(both.get(side), year, listing);
                millis[side][request] = (System.nanoTime() - began) / 1e6;
            }
        }
        return List.of(new Samples(millis[0]), new Samples(millis[1]));
    }

    private static void print(String listings, List<Samples> both) {
        Samples tally = both.get(0);
        Samples hashes = both.get(1);
        System.out.print(Table.row(
                listings,
                tally.median(),
                tally.percentile(99),
                hashes.median(),
                hashes.percentile(99),
                hashes.median() / tally.median()));
    }

    private static byte[] get(HttpService server, Year year, int listing) throws IOException {
        URI address = URI.create("http://" + Ports.HOST + ":" + server.port() + "/v1/counts?step=day&entity="
                + year.ids().of(listing) + "&from=" + year.date(0) + "&to=" + year.lastDay());
        try (InputStream body = address.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            return body.readAllBytes();
        }
    }

    private static HttpService serve(CounterSource source) {
        return HttpService.start(new HttpSettings(Ports.HOST, 0, null, Duration.ZERO), QueryApi.routes(source));
    }
}
