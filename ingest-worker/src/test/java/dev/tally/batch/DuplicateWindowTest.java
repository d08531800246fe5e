package dev.tally.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DuplicateWindowTest {
    @Test
    void anIdRepeatsExactlyWhenItStoodWithinTheWindowAlsoAcrossGapsInTheOffsets() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            int span = 1 + random.nextInt(200);
            DuplicateWindow ids = new DuplicateWindow(span);
            Map<String, Long> lastSeen = new HashMap<>();
            long offset = seed % 2 == 0 ? -1 : 1L << 40;
            for (int i = 0; i < 1_000; i++) {
                offset += random.nextInt(50) == 0 ? 1 + random.nextInt(3 * span) : 1;
                int window = random.nextBoolean() ? span : 1 + random.nextInt(span);
                String id = "id" + random.nextInt(2 * span);
                long content = random.nextInt(2);
                Long seen = lastSeen.put(id + " " + content, offset);
                byte[] text = id.getBytes(UTF_8);

                assertThat(ids.repeats(offset, text, 0, text.length, content, window))
                        .as("seed %d at %d", seed, offset)
                        .isEqualTo(seen != null && offset - seen <= window);
            }
        }
    }
}
