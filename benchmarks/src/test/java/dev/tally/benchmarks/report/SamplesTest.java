package dev.tally.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
    @Test
    void percentilesGoByNearestRank() {
        Samples samples =
                new Samples(IntStream.range(0, 200).mapToDouble(i -> 200 - i).toArray());

        assertThat(samples.percentile(0)).isEqualTo(1);
        assertThat(samples.median()).isEqualTo(100.5);
        assertThat(samples.percentile(99)).isEqualTo(198);
        assertThat(samples.percentile(100)).isEqualTo(200);
        assertThat(samples.countAbove(198)).isEqualTo(2);
    }
}
