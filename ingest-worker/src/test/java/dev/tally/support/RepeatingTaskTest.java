package dev.tally.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class RepeatingTaskTest {
    @Test
    void itGoesOnWhateverTheTaskThrows() throws InterruptedException {
        CountDownLatch runs = new CountDownLatch(4);
        RepeatingTask task = new RepeatingTask("test", Duration.ZERO, Duration.ofMillis(1), () -> {
            runs.countDown();
            if (runs.getCount() % 2 == 0) {
                throw new IllegalStateException("thrown by the test");
            }
            throw new StackOverflowError("thrown by the test");
        });
        try (task) {
            assertThat(runs.await(1, TimeUnit.MINUTES)).isTrue();
        }
    }
}
