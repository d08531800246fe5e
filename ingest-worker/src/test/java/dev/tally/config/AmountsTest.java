package dev.tally.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AmountsTest {
    @ParameterizedTest
    @CsvSource({"8KB,8192", "64 MiB,67108864", "500m,524288000", "2GB,2147483648", "64,", "1TB,", "-1MB,"})
    void sizes(String text, Long bytes) {
        assertThat(Amounts.bytes(text).orElse(null)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"100ms,PT0.1S", "1.5 s,PT1.5S", "10m,PT10M", "10min,PT10M", "1H,PT1H", "10,", "1d, PT24H", "1w,"})
    void times(String text, Duration time) {
        assertThat(Amounts.time(text).orElse(null)).isEqualTo(time);
    }
}
