package dev.tally.collect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.SettingException;
import dev.tally.publish.producer.CollectedEventSender.CommittedPosition;
import dev.tally.publish.producer.CollectedEventSender.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
    @TempDir
    Path directory;

    @Test
    void aCutOrDamagedRequestCostsNoOther() throws IOException {
        Path segment;
        try (Spool spool = open(1 << 20)) {
            IntStream.range(0, 4).forEach(n -> spool.add(List.of(event(n, 20))));
            segment = spool.nextRunToSend().segment(0);
        }
        byte[] bytes = Files.readAllBytes(segment);
        bytes[bytes.length / 4 + 3] ^= 1;
        Files.write(segment, Arrays.copyOf(bytes, bytes.length - 1));

        try (Spool spool = open(1 << 20)) {
            assertThat(spool.nextRunToSend().read().events())
                    .extracting(Event::hash)
                    .containsExactly(0, 2);
        }
        assertThat(directory).isDirectoryContaining("glob:**.damaged");
    }

    @Test
    void keepsConcurrentRequestsAcrossSegmentsAndFreesWhatIsSent() throws IOException {
        List<Integer> read = new ArrayList<>();
        try (Spool spool = open(1 << 30)) {
            IntStream.range(0, 100).parallel().forEach(n -> spool.add(List.of(event(n, 120_000))));
            sendSome(spool, read);
            assertThat(spool.nextRunToSend().segment(0)).doesNotExist();
            assertThat(spool.unsentBytes()).isPositive();
        }
        try (Spool spool = open(1 << 30)) {
            while (spool.unsentBytes() > 0) {
                sendSome(spool, read);
            }
        }
        assertThat(read)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 100).boxed().toList());
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aStretchSpansSegmentsButNoGapBetweenThem() throws IOException {
        try (Spool spool = open(1 << 30)) {
            IntStream.range(0, 4).forEach(n -> spool.add(List.of(event(n, 800_000))));
            SpoolRun run = spool.nextRunToSend();
            assertThat(run.read().events()).extracting(Event::hash).containsExactly(0, 1, 2, 3);

            // As a reader sees it that took the first segment's end before its last request came.
            run.markSynced(0, run.unsentBytes() / 2);
            assertThat(run.read().events()).extracting(Event::hash).containsExactly(0, 1);
        }
    }

    @Test
    void isBoundedAlsoByWhatItTookOverAndLeavesALivingCollectorsRunAlone() throws IOException {
        try (Spool first = open(1_000);
                Spool second = open(1_000)) {
            first.add(List.of(event(0, 600)));
            second.adoptOrphanedRuns();
            assertThat(second.unsentBytes()).isZero();
        }
        try (Spool spool = open(1_000)) {
            assertThatThrownBy(() -> spool.add(List.of(event(1, 600)))).hasMessage("the spool is full");
            assertThat(spool.isFull()).isTrue();
            sendSome(spool, new ArrayList<>());
            assertThat(spool.isFull()).isFalse();
            spool.add(List.of(event(1, 600)));
        }
    }

    @Test
    void refusesAnotherFormatAndAPlaceThatIsNoDirectory() throws IOException {
        Path file = Files.writeString(directory.resolve("x.run"), "tally-spool 2 tally events\n");
        assertThatThrownBy(() -> open(1)).isInstanceOf(SettingException.class).hasMessageContaining("format");
        assertThatThrownBy(() -> new Spool(file, 1, "tally", "events")).hasMessageContaining("--spool must be");
    }

    @Test
    void freesWhatIsSentThoughNothingCanBeWritten() throws IOException {
        try (Spool spool = open(1 << 30)) {
            IntStream.range(0, 4).forEach(n -> spool.add(List.of(event(n, 800_000))));
            Files.createDirectory(
                    directory.resolve(spool.nextRunToSend().route().id() + ".new"));
            sendSome(spool, new ArrayList<>());
            assertThat(spool.nextRunToSend().segment(0)).doesNotExist();
        }
    }

    @Test
    void isUnwritableFromAFailedWriteUntilTheDiskIsBack(@TempDir Path elsewhere) throws IOException {
        try (Spool spool = open(1 << 30)) {
            IntStream.range(0, 3).forEach(n -> spool.add(List.of(event(n, 800_000))));
            Path away = Files.move(directory, elsewhere.resolve("away"));
            assertThatThrownBy(() -> spool.add(List.of(event(3, 20)))).hasMessage("the spool cannot be written");
            assertThat(spool.isWritable()).isFalse();
            Files.move(away, directory);
            assertThat(spool.isWritable()).isTrue();
        }
    }

    @Test
    void aLaterTryLeavesAsideWhatAnEarlierOneSetAside() throws IOException {
        try (Spool spool = open(1 << 20)) {
            spool.add(List.of(event(0, 20), event(1, 900)));
            SpoolRun run = spool.nextRunToSend();
            assertThat(OversizedEvents.setAside(directory, run.route(), run.read(), 100))
                    .hasSize(1);
            assertThat(OversizedEvents.setAside(directory, run.route(), run.read(), 900))
                    .hasSize(1);
            long once = OversizedEvents.bytes(directory);
            assertThat(OversizedEvents.setAside(directory, run.route(), run.read(), 100))
                    .hasSize(1);
            assertThat(OversizedEvents.bytes(directory)).isEqualTo(once).isGreaterThan(900);
        }
    }

    @Test
    void aStretchIsReadAgainToItsFormerEndThoughTheRunHasGrown() throws IOException {
        try (Spool spool = open(1 << 24)) {
            for (int number = 0; number < 5; number++) {
                spool.add(List.of(event(number, 900_000)));
            }
            SpoolRun.EventBatch first = spool.nextRunToSend().read();
            spool.add(List.of(event(5, 20)));

            assertThat(first.events()).extracting(Event::hash).containsExactly(0, 1, 2, 3, 4);
            assertThat(spool.nextRunToSend().read(first.end())).isEqualTo(first);
        }
    }

    @Test
    void whatIsSetAsideTakesUpRoomUntilItIsSent() throws IOException {
        try (Spool spool = open(1_000)) {
            spool.add(List.of(event(0, 600)));
            spool.setAside(spool.nextRunToSend(), spool.nextRunToSend().read(), 100);
            sendSome(spool, new ArrayList<>());
            assertThat(spool.oversizedBytes()).isGreaterThan(600);
            assertThatThrownBy(() -> spool.add(List.of(event(1, 600)))).hasMessage("the spool is full");

            try (Spool aside = new Spool(directory.resolve("oversized"), 1_000, "tally", "events")) {
                sendSome(aside, new ArrayList<>());
            }
            spool.adoptOrphanedRuns();
            spool.add(List.of(event(1, 600)));
        }
    }

    @Test
    void whatIsSetAsideCannotBeSentUntilTheRestOfItsStretchIsCommitted() throws IOException {
        try (Spool spool = open(1 << 20)) {
            spool.add(List.of(event(0, 20), event(1, 900)));
            spool.setAside(spool.nextRunToSend(), spool.nextRunToSend().read(), 100);
        }

        try (Spool spool = open(1 << 20);
                Spool aside = new Spool(directory.resolve("oversized"), 1_000, "tally", "events")) {
            spool.advance(spool.nextRunToSend(), CommittedPosition.NONE);
            aside.adoptOrphanedRuns();
            assertThat(aside.unsentBytes()).isZero();

            sendSome(spool, new ArrayList<>());
            aside.adoptOrphanedRuns();
            assertThat(aside.nextRunToSend().read().events())
                    .extracting(Event::hash)
                    .containsExactly(1);
        }
    }

    @Test
    void aRunThatIsSentIsKeptUntilItsLastTransactionIsKnownToBeClosed() throws IOException {
        try (Spool spool = open(1 << 20)) {
            spool.add(List.of(event(0, 20)));
            sendSome(spool, new ArrayList<>());
            spool.nextRunToSend().setTransactionClosed(false);
        }

        try (Spool spool = open(1 << 20)) {
            assertThat(spool.unsentBytes()).isZero();
            assertThat(spool.runsWithOpenTransaction()).containsExactly(spool.nextRunToSend());
        }
    }

    private Spool open(long limit) {
        return new Spool(directory, limit, "tally", "events");
    }

    private static void sendSome(Spool spool, List<Integer> read) throws IOException {
        SpoolRun run = spool.nextRunToSend();
        SpoolRun.EventBatch stretch = run.read();
        stretch.events().forEach(event -> read.add(event.hash()));
        spool.advance(run, new CommittedPosition(stretch.end(), "id", 0));
        run.setTransactionClosed(true);
    }

    private static Event event(int number, int bytes) {
        return new Event(1, number, "x".repeat(bytes).getBytes(UTF_8));
    }
}
