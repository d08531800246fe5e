package dev.tally.store.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.HllRegisters;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PackedSketchesTest {
    @Test
    void mergingInAnyOrderKeepsTheHighestRankOfEachRegister() {
        Random random = new Random(1);
        for (int round = 0; round < 40; round++) {
            Map<PackedSketches.Key, TreeMap<Integer, Integer>> expected = new HashMap<>();
            List<PackedSketches> halves = List.of(new PackedSketches(), new PackedSketches());
            for (int sketch = 0; sketch < 6; sketch++) {
                PackedSketches.Key key = new PackedSketches.Key("kind\té" + random.nextInt(2), 31 * random.nextInt(2));
                for (int left = 1 + random.nextInt(1 << random.nextInt(17)); left > 0; left--) {
                    int register = random.nextInt(HllRegisters.REGISTERS);
                    int mark = HllRegisters.mark(register, 1 + random.nextInt(HllRegisters.MAX_RANK));
                    halves.get(random.nextInt(2)).sketch(key).add(mark);
                    expected.computeIfAbsent(key, unused -> new TreeMap<>()).merge(register, mark, Math::max);
                }
            }
            byte[] first = halves.get(0).toBytes();
            byte[] second = halves.get(1).toBytes();
            byte[] both = new PackedSketches().merge(first).merge(second).toBytes();

            assertThat(halves.get(1).merge(first).merge(both).toBytes()).isEqualTo(both);
            PackedSketches read = new PackedSketches().merge(both);
            assertThat(read.keys()).containsExactlyInAnyOrderElementsOf(expected.keySet());
            expected.forEach((key, marks) -> assertThat(read.sketch(key).marks())
                    .isEqualTo(marks.values().stream().mapToInt(mark -> mark).toArray()));
        }
    }

    @Test
    void aValueThatIsCutShortIsRefused() {
        PackedSketches sketches = new PackedSketches();
        sketches.sketch(new PackedSketches.Key("kind\tview", 4)).add(HllRegisters.mark(9_000, 2));
        byte[] whole = sketches.toBytes();

        for (int length = 1; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> new PackedSketches().merge(cut)).hasMessageContaining("damaged");
        }
    }
}
