package dev.tally.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fixture is a file of format 1, which every later version must read. */
class ArchiveFormatTest {
    private static final String NAME =
            "topics/events/2027-01-04/p3.0000000000000000100-0000000000000000104.n2.e-1.Xq3-Tn5kQ_2mW8vYb1cLzA.avro";

    @TempDir
    private Path directory;

    private static byte[] fixture() throws IOException {
        try (InputStream in = ArchiveFormatTest.class.getResourceAsStream("format-1.avro")) {
            return in.readAllBytes();
        }
    }

    private void put(String name, byte[] bytes) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        Files.write(directory.resolve(name), bytes);
    }

    private ArchiveCatalog catalog() {
        return ArchiveCatalog.of(Place.open(directory.toString(), Map.of()), List.of("events"));
    }

    private List<ConsumerRecord<ByteBuffer, ByteBuffer>> read(byte[] bytes) throws IOException {
        put(NAME, bytes);
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> all = new ArrayList<>();
        try (ArchiveFileReader reader = catalog().open(ArchiveFile.parse(NAME).orElseThrow())) {
            for (var chunk = reader.next(0); !chunk.isEmpty(); chunk = reader.next(0)) {
                all.addAll(chunk);
            }
        }
        return all;
    }

    private static ArchiveFile file(long start, long end) {
        return new ArchiveFile(
                new Partition("events", 3), "Xq3-Tn5kQ_2mW8vYb1cLzA", LocalDate.of(2027, 1, 4), start, end, 2, -1);
    }

    @Test
    void aNameSaysWhatTheFileCovers() {
        assertThat(ArchiveFile.parse(NAME)).contains(file(100, 104));
        assertThat(file(100, 104).name()).isEqualTo(NAME);
    }

    @Test
    void readsFormatOne() throws IOException {
        var records = read(fixture());

        assertThat(records).map(ConsumerRecord::offset).containsExactly(100L, 102L);
        assertThat(records).map(ConsumerRecord::timestamp).containsExactly(1_799_056_800_000L, -1L);
        assertThat(records).map(ConsumerRecord::leaderEpoch).containsExactly(Optional.of(7), Optional.empty());
        assertThat(UTF_8.decode(records.get(0).key()).toString()).isEqualTo("123");
        assertThat(UTF_8.decode(records.get(0).value()).toString())
                .isEqualTo("{\"entity\":\"123\",\"event\":\"view\"}");
        assertThat(records.get(0).headers().lastHeader("trace").value()).containsExactly(1, 2);
        assertThat(records.get(1).value()).isNull();
    }

    @Test
    void aFileThatWasCutAnywhereOrChangedIsDamaged() throws IOException {
        byte[] whole = fixture();
        List<byte[]> damaged = new ArrayList<>();
        for (int length = 0; length < whole.length; length += 7) {
            damaged.add(Arrays.copyOf(whole, length));
        }
        for (int back = 1; back < 80; back++) {
            byte[] changed = whole.clone();
            changed[whole.length - back] ^= 0x55;
            damaged.add(changed);
        }
        for (byte[] bytes : damaged) {
            assertThatThrownBy(() -> read(bytes))
                    .isExactlyInstanceOf(TallyException.class)
                    .hasMessageContainingAll(NAME, "damaged");
        }
    }

    @Test
    void theCatalogJoinsFilesThatTouchOrOverlapAndPassesOverOthers() throws IOException {
        for (ArchiveFile file : List.of(file(0, 10), file(5, 8), file(6, 12), file(12, 20), file(21, 30))) {
            put(file.name(), new byte[0]);
        }
        put("topics/events/.DS_Store", new byte[0]);

        assertThat(catalog().runs()).map(run -> run.start() + "-" + run.end()).containsExactly("0-20", "21-30");
    }
}
