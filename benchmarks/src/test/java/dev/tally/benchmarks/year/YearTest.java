package dev.tally.benchmarks.year;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.benchmarks.workload.Listings.Ids;
import java.time.LocalDate;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class YearTest {
    @Test
    void theReferenceYearHasAbout800MillionCounters() {
        Year year = new Year(Ids.NUMERIC, Year.REFERENCE_EVENTS_A_DAY, 2_000, LocalDate.of(2027, 1, 4));
        AtomicLong counters = new AtomicLong();

        for (int listing = 0; listing < year.listings(); listing++) {
            year.forEachCount(listing, (event, day, count) -> counters.addAndGet(year.every()));
        }

        assertThat(counters.get()).isBetween(780_000_000L, 820_000_000L);
    }
}
