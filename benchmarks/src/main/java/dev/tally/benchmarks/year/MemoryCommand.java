package dev.tally.benchmarks.year;

import dev.tally.benchmarks.harness.AppendOnlyFile;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.local.LocalRedis;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(name = "memory", description = "Redis's used_memory and restart time for a year, beside other layouts.")
public final class MemoryCommand extends BrokerBenchmark {
    private static final int CROSS_CHECK_EVERY = 2_000;

    @Option(names = "--ids", split = ",")
    List<Ids> ids = List.of(Ids.values());

    @Option(names = "--events-a-day", split = ",")
    List<Long> eventsADay = List.of(Year.REFERENCE_EVENTS_A_DAY, 300_000L);

    @Option(names = "--every", description = "Tally holds one listing in this many; 1 loads the full million.")
    int every = 20;

    @Option(names = "--peer-every", description = "The same for the other layouts; 0 leaves them out.")
    int peerEvery = 500;

    @Option(names = "--no-cross-check", description = "Do not compare the loader with the real pipeline first.")
    boolean skipCrossCheck;

    @Override
    public Integer call() throws Exception {
        try (Broker broker = brokerOptions.start()) {
            RealPipeline pipeline = new RealPipeline(broker, jvms);
            List<Year> years = eventsADay.stream()
                    .flatMap(events -> ids.stream()
                            .map(kind -> new Year(
                                    kind, events, every, broker.topics().day())))
                    .toList();
            if (!skipCrossCheck) {
                double ratio = pipeline.loaderRatio(years.get(0).sampled(CROSS_CHECK_EVERY));
                System.out.printf("The loader gives the real pipeline's counts, in %.3f times its memory.%n%n", ratio);
            }
            System.out.print(Table.header(
                    "Layout",
                    "Ids",
                    "Events a day",
                    "Listings loaded",
                    "Counters",
                    "used_memory, MB",
                    "Resident MB",
                    "Bytes a counter",
                    "GB for a million listings",
                    "Restart, s",
                    "MB after restart"));
            for (Year year : years) {
                try (LocalRedis server = LocalRedis.start();
                        TallyStore store = pipeline.newStore(server)) {
                    measure("Tally", year, server, () -> YearLoader.load(year, store));
                }
                for (PeerLayout layout : PeerLayout.values()) {
                    if (peerEvery > 0 && layout.takes(year.ids())) {
                        Year sample = year.sampled(peerEvery);
                        try (LocalRedis server = LocalRedis.start();
                                Jedis redis = server.connect()) {
                            measure(layout.label(), sample, server, () -> layout.load(sample, redis));
                        }
                    }
                }
            }
        }
        return 0;
    }

    /** The load gives the number of non-zero counters that it wrote. */
    private static void measure(String layout, Year year, LocalRedis server, Callable<Long> load) throws Exception {
        long empty = gauges(server).usedMemory();
        long counters = AppendOnlyFile.bypass(server, load);
        RedisGauges full = gauges(server);
        // Scaling a sample up must not multiply what is there without any counts.
        double scaled = empty + (double) (full.usedMemory() - empty) * year.every();
        double restartSeconds = AppendOnlyFile.restart(server);
        System.out.print(Table.row(
                layout,
                year.ids(),
                year.eventsADay(),
                year.listings(),
                counters,
                full.usedMemory() / 1e6,
                full.residentMemory() / 1e6,
                scaled / counters / year.every(),
                scaled / 1e9,
                restartSeconds,
                gauges(server).usedMemory() / 1e6));
    }

    private static RedisGauges gauges(LocalRedis server) {
        try (Jedis redis = server.connect()) {
            return RedisGauges.read(redis);
        }
    }
}
