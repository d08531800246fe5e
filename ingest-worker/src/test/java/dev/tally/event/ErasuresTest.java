package dev.tally.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ErasuresTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Instant NOON = Instant.parse("2026-03-10T11:00:00Z");
    private static final LocalDate DAY = LocalDate.of(2026, 3, 10);

    @Test
    void listsJoinInAnyOrderAndKeepTheLaterTime() {
        Erasures early = Erasures.of(List.of("1", "2"), null, NOON);
        Erasures late = Erasures.of(List.of("2", "3"), null, NOON.plusSeconds(86_400));

        assertThat(early.and(late).and(early).version())
                .isEqualTo(late.and(early).version())
                .startsWith("3-");
        ErasureFilter filter =
                new ErasureFilter(Erasures.parse(late.and(early).toBytes()).orElseThrow(), BERLIN);
        assertThat(filter.covers("1", "entity", DAY)).isTrue();
        assertThat(filter.covers("1", "entity", DAY.plusDays(1))).isFalse();
        assertThat(filter.covers("2", "entity", DAY.plusDays(1))).isTrue();
    }

    @Test
    void anIncrementIsCoveredToTheEndOfTheDayInTheStoresZoneAndOnlyForItsKind() {
        ErasureFilter filter = new ErasureFilter(Erasures.of(List.of("é1"), "listing", NOON), BERLIN);
        Instant midnight = Instant.parse("2026-03-10T23:00:00Z");

        assertThat(filter.covers(increment("é1", "listing", midnight.minusMillis(1)), 0))
                .isTrue();
        assertThat(filter.covers(increment("é1", "listing", midnight), 0)).isFalse();
        assertThat(filter.covers(increment("é1", "agency", NOON), 0)).isFalse();
        assertThat(filter.covers(increment("é", "listing", NOON), 0)).isFalse();
    }

    @Test
    void findsExactlyAHundredThousandIdsAndAllocatesNothingForAnEvent() {
        List<String> even =
                IntStream.range(0, 100_000).mapToObj(i -> String.valueOf(2 * i)).toList();
        ErasureFilter filter = new ErasureFilter(Erasures.of(even, null, NOON), BERLIN);
        Increments record = new Increments();
        for (int id = 0; id < 200_000; id++) {
            add(record, String.valueOf(id), "entity", NOON);
        }
        var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        int wrong = 0;
        for (int id = 0; id < record.size(); id++) {
            wrong += filter.covers(record, id) == (id % 2 == 0) ? 0 : 1;
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(record.size());
        assertThat(wrong).isZero();
    }

    private static Increments increment(String id, String kind, Instant time) {
        Increments record = new Increments();
        add(record, id, kind, time);
        return record;
    }

    private static void add(Increments record, String id, String kind, Instant time) {
        byte[] entity = id.getBytes(UTF_8);
        byte[] series = (kind + "\tview").getBytes(UTF_8);
        record.add(
                record.appendText(entity, 0, entity.length),
                entity.length,
                record.appendText(series, 0, series.length),
                series.length,
                time.toEpochMilli(),
                1);
    }
}
