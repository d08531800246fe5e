package dev.tally.benchmarks.year;

import dev.tally.benchmarks.workload.Checksum;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.benchmarks.workload.WorkloadRecords;
import java.time.LocalDate;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.KempSmallMeanPoissonSampler;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;

/**
 * 365 days of the drain's traffic, as counts: each is drawn from the Poisson distribution that those events give it.
 *
 * @param every takes one listing in this many, evenly by popularity
 */
public record Year(Ids ids, long eventsADay, int every, LocalDate lastDay) {
    interface CountSink {
        void add(int event, int day, int count);
    }

    public static final long REFERENCE_EVENTS_A_DAY = 30_000_000;
    static final int DAYS = WorkloadRecords.YEAR_DAYS;

    private static final double ZIPF_SUM = IntStream.rangeClosed(1, Listings.COUNT)
            .mapToDouble(rank -> 1.0 / rank)
            .sum();
    private static final double SMALL_MEAN = 20;

    public Year {
        if (every < 1 || Listings.COUNT % every != 0) {
            throw new IllegalArgumentException("A sample of every " + every + " must divide " + Listings.COUNT);
        }
    }

    Year sampled(int oneIn) {
        return new Year(ids, eventsADay, oneIn, lastDay);
    }

    /** They are numbered from 0 without gaps, so that a sample packs as densely as the whole. */
    int listings() {
        return Listings.COUNT / every;
    }

    LocalDate date(int day) {
        return lastDay.minusDays(DAYS - 1L - day);
    }

    int rank(int listing) {
        return 1 + Listings.number(listing * every);
    }

    /** By event and day. */
    int[][] counts(int listing) {
        SplittableRandom random = new SplittableRandom(listing);
        int[][] counts = new int[Listings.EVENTS.size()][DAYS];
        for (int event = 0; event < counts.length; event++) {
            double mean = eventsADay / ZIPF_SUM / rank(listing) * Listings.EVENT_PERCENTS.get(event) / 100;
            DiscreteSampler daily = mean < SMALL_MEAN
                    ? KempSmallMeanPoissonSampler.of(random::nextLong, mean)
                    : PoissonSampler.of(random::nextLong, mean);
            for (int day = 0; day < DAYS; day++) {
                counts[event][day] = daily.sample();
            }
        }
        return counts;
    }

    /** Gives the listing's non-zero counts. */
    void forEachCount(int listing, CountSink sink) {
        int[][] counts = counts(listing);
        for (int day = 0; day < DAYS; day++) {
            for (int event = 0; event < counts.length; event++) {
                if (counts[event][day] != 0) {
                    sink.add(event, day, counts[event][day]);
                }
            }
        }
    }

    Checksum.Value checksum(List<Integer> listings) {
        Checksum sum = new Checksum();
        int firstDay = (int) date(0).toEpochDay();
        for (int listing : listings) {
            String id = ids.of(listing);
            forEachCount(
                    listing, (event, day, count) -> sum.add(id, Listings.EVENTS.get(event), firstDay + day, count));
        }
        return sum.value();
    }
}
