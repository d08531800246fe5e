package dev.tally.benchmarks.visitors;

import static dev.tally.benchmarks.visitors.SampledListings.DAYS;
import static dev.tally.benchmarks.visitors.SampledListings.VISITORS;
import static dev.tally.benchmarks.visitors.SampledListings.eventsADay;

import dev.tally.benchmarks.drain.StepsCommand;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Listings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.resps.Slowlog;

@Command(name = "visitors", description = "The memory, error and step times of a month of unique visitors.")
public final class VisitorsCommand implements Runnable {
    private record Estimate(long exact, long estimated) {
        double errorPercent() {
            return 100.0 * Math.abs(estimated - exact) / exact;
        }
    }

    private static final int SITE_DAYS = 5;
    private static final int SHARDS = 16;

    private static final int TIMED_EVENTS = 300_000;
    private static final int EVENTS_A_STEP = 6_000;
    private static final String VIEW = "view";

    @Option(names = "--every", description = "Loads one listing in this many, into as many times fewer shards.")
    int every = 128;

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Estimate> ofListings = new ArrayList<>();
    private final List<Estimate> ofSite = new ArrayList<>();

    @Override
    public void run() {
        System.out.print(Table.header("Visitors of", "MB a month"));
        Samples steps;
        try (VisitedStore store = new VisitedStore(Math.max(1, SHARDS / every))) {
            load(store, VIEW, false);
            System.out.print(Table.row("Listings by month, views", store.bytes() / 1e6 * every));
            Listings.EVENTS.stream().filter(event -> !event.equals(VIEW)).forEach(event -> load(store, event, false));
            System.out.print(Table.row("Listings by month, all five events", store.bytes() / 1e6 * every));
            steps = timeSteps(store);
        }
        try (VisitedStore store = new VisitedStore(Math.max(1, SHARDS / every))) {
            load(store, VIEW, true);
            System.out.print(Table.row("Listings by day, views", store.bytes() / 1e6 * every));
        }
        try (VisitedStore store = new VisitedStore(SHARDS)) {
            loadSite(store);
            System.out.print(Table.row("The site by day, views", store.bytes() / 1e6 * DAYS / SITE_DAYS));
        }

        System.out.print(
                "\n" + Table.header("Estimates", "How many", "Exact, %", "Root mean square error, %", "Largest, %"));
        printErrors("Listings, under 100 visitors", within(1, 100));
        printErrors("Listings, 100 to 10,000", within(100, 10_000));
        printErrors("Listings, over 10,000", within(10_000, Long.MAX_VALUE));
        printErrors("The site, each day and all merged", ofSite);

        System.out.print("\n" + Table.header("Milliseconds", "Samples", "p50", "p99"));
        Samples yardstick = StepsCommand.yardstickMillis();
        System.out.print(
                Table.row("5,000 pipelined HINCRBYs", yardstick.size(), yardstick.median(), yardstick.percentile(99)));
        System.out.print(Table.row("Steps of 6,000 events", steps.size(), steps.median(), steps.percentile(99)));
    }

    private SampledListings listings() {
        return new SampledListings(every);
    }

    private void load(VisitedStore store, String event, boolean byDay) {
        long[] exact = new long[Listings.COUNT / every];
        for (int listing = 0; listing < exact.length; listing++) {
            DiscreteSampler daily = listings().dailyEvents(listing, event, random);
            IntStream.Builder seen = IntStream.builder();
            for (int day = 0; day < DAYS; day++) {
                store.at(listings().id(listing), event, day, byDay);
                random.ints(daily.sample(), 0, VISITORS).forEach(seen.andThen(visitor -> store.visit(visitor, false)));
            }
            exact[listing] = seen.build().distinct().count();
        }
        store.flush();
        for (int listing = 0; listing < exact.length && !byDay; listing++) {
            ofListings.add(new Estimate(
                    exact[listing], store.estimate(List.of(listings().id(listing)), event, 0, DAYS - 1)));
        }
    }

    private void loadSite(VisitedStore store) {
        BitSet all = new BitSet();
        for (int day = 0; day < SITE_DAYS; day++) {
            BitSet seen = new BitSet();
            random.ints((long) eventsADay(VIEW), 0, VISITORS).forEach(seen::set);
            store.at(listings().id(0), VIEW, day, false);
            seen.stream().forEach(visitor -> store.visit(visitor, true));
            store.flush();
            ofSite.add(new Estimate(seen.cardinality(), store.estimate(List.of(), VIEW, day, day)));
            all.or(seen);
        }
        ofSite.add(new Estimate(all.cardinality(), store.estimate(List.of(), VIEW, 0, SITE_DAYS - 1)));
    }

    /** More of the same traffic, with its counts, on the month's last day, when the sketches are largest. */
    private Samples timeSteps(VisitedStore store) {
        double[] below = IntStream.range(0, Listings.COUNT / every)
                .mapToDouble(listing -> 1.0 / listings().rank(listing))
                .toArray();
        Arrays.parallelPrefix(below, Double::sum);
        store.redis().configSet("slowlog-log-slower-than", "100");
        for (int i = 0; i < TIMED_EVENTS; i++) {
            int listing = -1 - Arrays.binarySearch(below, random.nextDouble(below[below.length - 1]));
            store.at(listings().id(listing), Listings.event(random.nextInt(100)), DAYS - 1, false);
            store.count();
            store.visit(random.nextInt(VISITORS), false);
            if ((i + 1) % EVENTS_A_STEP == 0) {
                store.flush();
            }
        }
        List<Slowlog> steps = store.redis().slowlogGet(TIMED_EVENTS).stream()
                .filter(step -> step.getArgs().get(0).matches("(?i)eval.*"))
                .toList();
        return Samples.of(steps, step -> step.getExecutionTime() / 1e3);
    }

    private List<Estimate> within(long from, long below) {
        return ofListings.stream()
                .filter(each -> each.exact() >= from && each.exact() < below)
                .toList();
    }

    private static void printErrors(String label, List<Estimate> some) {
        double[] errors = some.stream().mapToDouble(Estimate::errorPercent).toArray();
        System.out.print(Table.row(
                label,
                errors.length,
                100.0 * Arrays.stream(errors).filter(error -> error == 0).count() / errors.length,
                Math.sqrt(Arrays.stream(errors)
                        .map(error -> error * error)
                        .average()
                        .orElse(Double.NaN)),
                Arrays.stream(errors).max().orElse(Double.NaN)));
    }
}
