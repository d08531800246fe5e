package dev.tally.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Increments;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BatchTest {
    private final Increments record = new Increments();

    @Test
    void sumsEqualAPlainCountAlsoWhenReusedAndPast64Bits() throws IOException {
        // Liberia's offset was -00:44:30 until 1972, so its midnight falls inside a quarter of an hour.
        ZoneId zone = ZoneId.of("Africa/Monrovia");
        Batch batch = new Batch(new Periods(zone, Resolution.DAY), 2, Integer.MAX_VALUE, Long.MAX_VALUE);
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            Map<String, BigInteger> expected = new HashMap<>();
            batch.clear();
            for (int i = random.nextInt(seed % 5 == 0 ? 20_000 : 50); i >= 0; i--) {
                String entity = "\0".repeat(random.nextInt(2)) + "x".repeat(random.nextInt(12)) + random.nextInt(40);
                String series = "entity\tevent" + random.nextInt(100);
                long time = random.nextLong(-2 * 86_400_000L, 86_400_000L);
                long count = random.nextInt(3) == 0 ? random.nextLong() : random.nextInt(5) - 1;
                add(batch, entity.length() % 2, entity, series, time, count);
                long day = LocalDate.ofInstant(Instant.ofEpochMilli(time), zone).toEpochDay();
                expected.merge(day + series + entity, BigInteger.valueOf(count), BigInteger::add);
            }
            expected.values().removeIf(sum -> sum.signum() == 0);
            assertThat(sums(batch)).as("seed %d", seed).isEqualTo(expected);
        }
    }

    @Test
    void isFullOnceOneShardReachesItsLimitAndRepeatsAreFree() {
        Batch batch = new Batch(new Periods(ZoneId.of("UTC"), Resolution.DAY), 2, 100, Long.MAX_VALUE);
        for (int i = 0; i < 1_000; i++) {
            add(batch, i % 2, "id" + i % 100, "entity\tview", 0, 1);
        }
        assertThat(batch.isFull()).isFalse();

        for (int i = 0; i < 50; i++) {
            add(batch, 0, "other" + i, "entity\tview", 0, 1);
        }
        assertThat(batch.isFull()).isTrue();
    }

    private void add(Batch batch, int shard, String entity, String series, long time, long count) {
        byte[] id = entity.getBytes(UTF_8);
        byte[] name = series.getBytes(UTF_8);
        record.clear();
        record.add(
                record.appendText(id, 0, id.length),
                id.length,
                record.appendText(name, 0, name.length),
                name.length,
                time,
                count);
        batch.add(shard, record, 0);
    }

    private static Map<String, BigInteger> sums(Batch batch) throws IOException {
        Map<String, BigInteger> sums = new HashMap<>();
        Batch.Visitor visitor = new Batch.Visitor() {
            private String group;

            @Override
            public void beginGroup(int period, byte[] series) {
                group = period + new String(series, UTF_8);
            }

            @Override
            public void add(byte[] entity, int start, int length, long sum) {
                sums.merge(group + new String(entity, start, length, UTF_8), BigInteger.valueOf(sum), BigInteger::add);
            }

            @Override
            public void endGroup() {}
        };
        batch.visit(0, period -> true, visitor);
        batch.visit(1, period -> true, visitor);
        sums.values().removeIf(sum -> sum.signum() == 0);
        return sums;
    }
}
