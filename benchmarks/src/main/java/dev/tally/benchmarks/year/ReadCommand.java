package dev.tally.benchmarks.year;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.http.api.QueryApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.server.Routes;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.store.read.CounterSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.RejectionInversionZipfSampler;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(name = "read", description = "One listing's daily year over HTTP, from the store and from a hash a listing.")
public final class ReadCommand extends BrokerBenchmark {
    private static final int POPULAR_RANKS = 10_000;
    private static final int RUN = 500;
    private static final int COMPARED_ANSWERS = 50;
    private static final ObjectMapper JSON = new ObjectMapper();

    @Option(names = "--every", description = "Both hold one listing in this many.")
    int every = 200;

    @Option(names = "--requests", description = "To each, after twice as many to warm up.")
    int requests = 10_000;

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
                try (KeptConnection toTally = new KeptConnection(tally.port());
                        KeptConnection toHashes = new KeptConnection(hashes.port())) {
                    compare(year, List.of(toTally, toHashes));
                }
            }
        }
        return 0;
    }

    private void compare(Year year, List<KeptConnection> both) throws IOException {
        int[] all = IntStream.range(0, year.listings()).toArray();
        int[] popular = IntStream.of(all)
                .filter(listing -> year.rank(listing) <= POPULAR_RANKS)
                .toArray();
        for (int listing :
                new SplittableRandom(0).ints(COMPARED_ANSWERS, 0, all.length).toArray()) {
            if (!counts(both.get(0), year, listing).equals(counts(both.get(1), year, listing))) {
                throw new IllegalStateException(
                        "The answers differ for " + year.ids().of(listing));
            }
        }
        time(yearsOf(year, all), both);
        time(yearsOf(year, popular), both);
        System.out.print(Table.header(
                "Listings",
                "Tally p50 ms",
                "Tally p99 ms",
                "A hash a listing p50 ms",
                "p99 ms",
                "Times as fast, by p50"));
        print("Any", time(yearsOf(year, all), both));
        print("The most popular 1 %", time(yearsOf(year, popular), both));
        print("Drawn as traffic is", time(yearsByTraffic(year), both));
        print("Any, in runs of " + RUN, time(yearsOf(year, all), RUN, both));
        print("None: `/health/live`", time(() -> KeptConnection.request(Routes.LIVE), both));
    }

    private static Supplier<byte[]> yearsOf(Year year, int[] listings) {
        SplittableRandom random = new SplittableRandom(1);
        return () -> yearOf(year, listings[random.nextInt(listings.length)]);
    }

    /** A rank by Zipf's law among all listings, and then the sample's listing that is next less popular. */
    private static Supplier<byte[]> yearsByTraffic(Year year) {
        NavigableMap<Integer, Integer> byRank = new TreeMap<>();
        IntStream.range(0, year.listings()).forEach(listing -> byRank.put(year.rank(listing), listing));
        DiscreteSampler ranks = RejectionInversionZipfSampler.of(new SplittableRandom(1)::nextLong, Listings.COUNT, 1);
        return () -> yearOf(
                year,
                byRank.ceilingEntry(Math.min(ranks.sample(), byRank.lastKey())).getValue());
    }

    private List<Samples> time(Supplier<byte[]> questions, List<KeptConnection> both) throws IOException {
        return time(questions, 1, both);
    }

    /** One request at a time, and the same run of them to each server in turn. */
    private List<Samples> time(Supplier<byte[]> questions, int run, List<KeptConnection> both) throws IOException {
        double[][] millis = new double[both.size()][requests];
        for (int done = 0; done < requests; done += run) {
            List<byte[]> asked = Stream.generate(questions)
                    .limit(Math.min(run, requests - done))
                    .toList();
            for (int side = 0; side < both.size(); side++) {
                for (int i = 0; i < asked.size(); i++) {
                    long began = System.nanoTime();
                    both.get(side).exchange(asked.get(i));
                    millis[side][done + i] = (System.nanoTime() - began) / 1e6;
                }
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

    private static JsonNode counts(KeptConnection server, Year year, int listing) throws IOException {
        server.exchange(yearOf(year, listing));
        return JSON.readTree(server.body()).required("entities");
    }

    private static byte[] yearOf(Year year, int listing) {
        return KeptConnection.request("/v1/counts?step=day&entity=" + year.ids().of(listing) + "&from=" + year.date(0)
                + "&to=" + year.lastDay());
    }

    private static HttpService serve(CounterSource source) {
        return HttpService.start(new HttpSettings(Ports.HOST, 0, null, Duration.ZERO), QueryApi.routes(source));
    }
}
