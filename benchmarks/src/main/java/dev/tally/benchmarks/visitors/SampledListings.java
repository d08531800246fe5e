package dev.tally.benchmarks.visitors;

import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.year.Year;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;

/** One listing in so many, by popularity, with its traffic at the reference size. */
record SampledListings(int every) {
    static final int DAYS = 30;
    static final int VISITORS = 5_000_000;

    private static final double ZIPF_SUM = IntStream.rangeClosed(1, Listings.COUNT)
            .mapToDouble(rank -> 1.0 / rank)
            .sum();

    static double eventsADay(String event) {
        return Year.REFERENCE_EVENTS_A_DAY / 100.0 * Listings.EVENT_PERCENTS.get(Listings.EVENTS.indexOf(event));
    }

    int size() {
        return Listings.COUNT / every;
    }

    /** The middle one of each run of ranks stands for them all. */
    int rank(int listing) {
        return listing * every + (every + 1) / 2;
    }

    String id(int listing) {
        return Listings.Ids.NUMERIC.of(Listings.number(rank(listing)));
    }

    DiscreteSampler dailyEvents(int listing, String event, SplittableRandom random) {
        return PoissonSampler.of(random::nextLong, eventsADay(event) / ZIPF_SUM / rank(listing));
    }
}
