package dev.tally.publish.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FileFingerprintTest {
    private static FileFingerprint of(IntStream records, boolean distinctive) {
        FileFingerprint sample = new FileFingerprint();
        records.forEach(record -> sample.add(String.valueOf(record).getBytes(UTF_8), distinctive));
        return FileFingerprint.parse(sample.bytes());
    }

    @Test
    void aFileIsKnownAgainOnceGrownOrEditedButTheNextOneIsNot() {
        FileFingerprint sent = of(IntStream.range(0, 10_000), true);

        assertThat(of(IntStream.range(0, 300_000), true).overlaps(sent)).isTrue();
        assertThat(of(IntStream.range(0, 10_000).filter(n -> n % 10 > 0), true).overlaps(sent))
                .isTrue();
        assertThat(of(IntStream.range(10_000, 20_000), true).overlaps(sent)).isFalse();
    }

    @Test
    void theNextExportIsKnownToRepeatTheEndOfTheLast() {
        assertThat(of(IntStream.range(9_500, 20_000), true).overlaps(of(IntStream.range(0, 10_000), true)))
                .isTrue();
    }

    @Test
    void filesThatShareOneEventOrAFewUndatedOnesAreDifferentFiles() {
        for (boolean distinctive : new boolean[] {true, false}) {
            FileFingerprint sent = of(IntStream.generate(() -> 1).limit(100), distinctive);
            assertThat(of(IntStream.generate(() -> 1).limit(50), distinctive).overlaps(sent))
                    .isFalse();
        }
        assertThat(of(IntStream.range(0, 6), false).overlaps(of(IntStream.range(0, 5), false)))
                .isFalse();
        assertThat(of(IntStream.range(0, 3), true).overlaps(of(IntStream.range(0, 2), true)))
                .isTrue();
    }

    @Test
    void recordsThatAllLookAlikeAreKnownByTheirOrder() {
        FileFingerprint sent = of(new Random(1).ints(1_000, 0, 5), false);

        assertThat(of(new Random(1).ints(3_000, 0, 5), false).overlaps(sent)).isTrue();
        assertThat(of(new Random(2).ints(1_000, 0, 5), false).overlaps(sent)).isFalse();
    }
}
