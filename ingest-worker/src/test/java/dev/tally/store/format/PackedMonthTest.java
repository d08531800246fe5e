package dev.tally.store.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.TallyException;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PackedMonthTest {
    private static final long[] EDGES = {Long.MAX_VALUE, Long.MIN_VALUE, -1, 1, 0, 1L << 32, 1L << 53, -(1L << 62)};

    @Test
    void repackingAnyCountsInAnyOrderKeepsEverySum() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            int seriesCount = seed % 50 == 0 ? 400 : 1 + random.nextInt(5);
            int slots = new int[] {2, 31, 992}[seed % 3];
            Map<String, BigInteger> expected = new HashMap<>();
            String namesText = "";
            byte[] packed = {};
            for (int round = 0; round < 3; round++) {
                SeriesNames names = new SeriesNames(namesText);
                PackedMonth month = new PackedMonth();
                for (int i = random.nextInt(20 * seriesCount); i > 0; i--) {
                    String series = "entity\tévent " + random.nextInt(seriesCount);
                    int slot = random.nextInt(slots);
                    long count = random.nextInt(4) == 0
                            ? EDGES[random.nextInt(EDGES.length)]
                            : random.nextLong() >> random.nextInt(64);
                    month.add(series, slot, count);
                    expected.merge(series + "@" + slot, BigInteger.valueOf(count), BigInteger::add);
                }
                packed = month.packWith(packed, names);
                namesText = names.text();
            }
            expected.values().removeIf(sum -> sum.signum() == 0);
            assertThat(sums(packed, new SeriesNames(namesText)))
                    .as("seed %d", seed)
                    .isEqualTo(expected);
        }
    }

    @Test
    void packsTheExampleOfTheFormatsDescription() {
        PackedMonth month = new PackedMonth();
        month.add("entity\tview", 3, 1);
        month.add("entity\tview", 4, 5);

        assertThat(HexFormat.of().formatHex(month.packWith(new byte[0], new SeriesNames(""))))
                .isEqualTo("444ca0");
    }

    @Test
    void aSeriesThatIsAddedToKeepsOneRun() {
        SeriesNames names = new SeriesNames("");
        PackedMonth first = new PackedMonth();
        first.add("entity\tview", 3, 1);
        PackedMonth second = new PackedMonth();
        second.add("entity\tview", 4, 5);

        assertThat(HexFormat.of().formatHex(second.packWith(first.packWith(new byte[0], names), names)))
                .isEqualTo("444ca0");
    }

    @Test
    void countsThatCancelLeaveNothing() {
        PackedMonth month = new PackedMonth();
        month.add("entity\tview", 3, 7);
        month.add("entity\tview", 3, -7);

        assertThat(month.packWith(new byte[0], new SeriesNames(""))).isEmpty();
    }

    @Test
    void aCutOffValueIsReportedAsDamage() {
        assertThatThrownBy(() -> sums(HexFormat.of().parseHex("444c"), new SeriesNames("entity\tview")))
                .isInstanceOf(TallyException.class)
                .hasMessageContaining("damaged");
    }

    @Test
    void randomBytesAreReadOrReportedButNeverCrashTheReader() {
        Random random = new Random(1);
        int reported = 0;
        for (int i = 0; i < 5_000; i++) {
            byte[] junk = new byte[1 + random.nextInt(24)];
            random.nextBytes(junk);
            try {
                sums(junk, new SeriesNames("entity\tview"));
            } catch (TallyException damage) {
                reported++;
            }
        }
        assertThat(reported).isPositive();
    }

    private static Map<String, BigInteger> sums(byte[] packed, SeriesNames names) {
        Map<String, BigInteger> sums = new HashMap<>();
        PackedMonth.unpack(
                packed,
                names,
                (series, slot, count) -> sums.merge(series + "@" + slot, BigInteger.valueOf(count), BigInteger::add));
        sums.values().removeIf(sum -> sum.signum() == 0);
        return sums;
    }
}
