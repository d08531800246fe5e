package dev.tally.query.top;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.fault.UnavailableException;
import dev.tally.query.MemorySource;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.ScanThrottle;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TopListsTest {
    private static final Duration PATIENT = Duration.ofSeconds(30);
    private static final int PLENTY = 1_000_000;

    private final MemorySource counts = new MemorySource("UTC", Resolution.DAY).add("a", "view", "2027-01-04", 1);
    private final AtomicInteger scans = new AtomicInteger();
    /** A scan stops half way until it gets a permit. */
    private final Semaphore gate = new Semaphore(PLENTY);

    private final Semaphore halfWay = new Semaphore(0);
    private volatile Duration cost = Duration.ZERO;
    private volatile Instant now = NOW;
    private final TopLists lists = new TopLists(new Gated(), () -> now);

    private final class Gated implements CounterSource {
        @Override
        public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle) {
            scans.incrementAndGet();
            throttle.afterStep(cost);
            throttle.advanced(0.5);
            halfWay.release();
            gate.acquireUninterruptibly();
            return counts.scan(selection, visitor, throttle);
        }

        @Override
        public Periods periods() {
            return counts.periods();
        }

        @Override
        public Coverage read(List<String> entities, Selection selection, Visitor visitor) {
            throw new AssertionError();
        }

        @Override
        public Coverage readTotals(Selection selection, Visitor visitor) {
            throw new AssertionError();
        }
    }

    @AfterEach
    void letScansEnd() {
        gate.release(PLENTY);
    }

    private Query lastDays(int days) {
        return new Query.Filter(
                        null, List.of("view"), RequestedDates.parse(null, null, days + "d"), Granularity.TOTAL, false)
                .on(counts.periods(), NOW);
    }

    private TopLists.State ask(Duration timeout) {
        return lists.ask(lastDays(1), 10, timeout);
    }

    @Test
    void equalQuestionsShareOneScanAndHearOfItsProgress() {
        gate.drainPermits();
        assertThat(ask(Duration.ZERO).cached()).isNull();
        halfWay.acquireUninterruptibly();

        assertThat(IntStream.range(0, 100).parallel().mapToObj(i -> ask(Duration.ofMillis(20))))
                .containsOnly(new TopLists.State(null, 0.5));
        gate.release();

        assertThat(ask(PATIENT).cached().ranking().rows()).containsExactly(new Ranking.Row("entity", "a", 1L));
        assertThat(scans).hasValue(1);
    }

    @Test
    void aCheapResultLivesASecond() {
        CachedRanking first = ask(PATIENT).cached();
        counts.add("b", "view", "2027-01-04", 2);
        assertThat(ask(PATIENT).cached()).isSameAs(first);

        now = NOW.plusMillis(1_001);
        assertThat(ask(PATIENT).cached().ranking().rows()).hasSize(2);
    }

    @Test
    void aDearResultLivesTwentyTimesItsCostAndThenStandsInForTheNext() {
        cost = Duration.ofMillis(400);
        CachedRanking first = ask(PATIENT).cached();
        gate.drainPermits();
        halfWay.drainPermits();

        now = NOW.plusSeconds(8);
        assertThat(ask(PATIENT)).isEqualTo(new TopLists.State(first, null));

        now = NOW.plusSeconds(9);
        assertThat(ask(Duration.ZERO).cached()).isSameAs(first);
        halfWay.acquireUninterruptibly();
        assertThat(ask(Duration.ZERO)).isEqualTo(new TopLists.State(first, 0.5));
        now = NOW.plusSeconds(81);
        assertThat(ask(Duration.ZERO).cached()).as("too old for that").isNull();
        gate.release();
        assertThat(ask(PATIENT).cached().started()).isEqualTo(NOW.plusSeconds(9));
        assertThat(scans).hasValue(2);
    }

    @Test
    void differentQuestionsTakeTurnsAndTooManyAreRefused() {
        CachedRanking cached = ask(PATIENT).cached();
        gate.drainPermits();
        halfWay.drainPermits();
        IntStream.range(0, TopLists.MAX_SCANS).forEach(i -> lists.ask(lastDays(2 + i), 10, Duration.ZERO));
        halfWay.acquireUninterruptibly(TopLists.MAX_CONCURRENT_SCANS);

        assertThatThrownBy(() -> lists.ask(lastDays(999), 10, PATIENT)).hasMessageContaining("too many");
        assertThat(scans).hasValue(1 + TopLists.MAX_CONCURRENT_SCANS);
        now = NOW.plusSeconds(2);
        assertThat(ask(PATIENT).cached()).isSameAs(cached);

        gate.release(PLENTY);
        lists.ask(lastDays(2), 10, PATIENT);
        assertThat(lists.ask(lastDays(999), 10, PATIENT).cached()).isNotNull();
    }

    @Test
    void aQueuedScanThatNobodyAsksAboutLosesItsTurn() {
        gate.drainPermits();
        IntStream.range(2, 12).forEach(days -> lists.ask(lastDays(days), 10, Duration.ZERO));
        halfWay.acquireUninterruptibly(TopLists.MAX_CONCURRENT_SCANS);
        now = NOW.plusSeconds(61);
        ask(Duration.ZERO);

        gate.release(PLENTY);

        assertThat(ask(PATIENT).cached()).isNotNull();
        assertThat(scans).hasValue(TopLists.MAX_CONCURRENT_SCANS + 1);
    }

    @Test
    void theLeastRecentlyAskedResultsMakeRoom() {
        int candidates = TopLists.MAX_ROWS / TopLists.MAX_LIMIT;
        for (int days = 2; days <= candidates + 1; days++) {
            lists.ask(lastDays(days), TopLists.MAX_LIMIT, PATIENT);
            ask(PATIENT);
        }
        assertThat(scans).hasValue(candidates + 1);

        lists.ask(lastDays(2), TopLists.MAX_LIMIT, PATIENT);
        assertThat(scans).hasValue(candidates + 2);
    }

    @Test
    void aFailureIsToldForAMomentAndThenTriedAgain() {
        counts.beforeRead = () -> {
            throw new UnavailableException("down");
        };
        assertThatThrownBy(() -> ask(PATIENT)).hasMessage("down");
        counts.beforeRead = () -> {};
        assertThatThrownBy(() -> ask(Duration.ZERO)).hasMessage("down");

        now = NOW.plusSeconds(3);
        assertThat(ask(PATIENT).cached()).isNotNull();
        assertThat(scans).hasValue(2);
    }

    @Test
    void scansGetABurstAndThenAQuarterOfTheTime() {
        AtomicLong nanos = new AtomicLong(-5);
        ScanBudget budget = new ScanBudget(nanos::get);
        Duration step = Duration.ofMillis(10);
        for (int idleHours = 0; idleHours < 2; idleHours++) {
            long start = nanos.addAndGet(Duration.ofHours(idleHours).toNanos());
            for (int i = 0; i < 10_000; i++) {
                nanos.addAndGet(step.toNanos());
                Duration pause = budget.spend(step);
                assertThat(pause.isZero()).as("step %d", i).isEqualTo(i < 133);
                nanos.addAndGet(pause.toNanos());
            }
            assertThat(Duration.ofNanos(nanos.get() - start).toSeconds()).isEqualTo(396);
        }
    }
}
