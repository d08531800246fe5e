package dev.tally.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.place.Place;
import dev.tally.store.format.Layout;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LossTest {
    @Test
    void aStoreOfAnotherTopicIsBehindUnlessItAcceptedTheLoss() {
        Manifest year = manifest("old", 100, 0);
        assertThat(manifest("new", 500, 0).behind(year)).contains("events-0");
        assertThat(manifest("new", 5, 1).behind(year)).isEmpty();
        assertThat(manifest("old", 99, 1).behind(year)).contains("events-0");
        assertThat(manifest("old", 100, 0).behind(year)).isEmpty();
        assertThat(manifest("new", 5, 0).behind(manifest("old", 0, 0))).isEmpty();
    }

    @Test
    void theLastBackupBeforeEachLossIsSpared(@TempDir Path directory) {
        BackupRepository repository = new BackupRepository(Place.open(directory.toString(), Map.of()), "tally");
        List<Manifest> manifests = List.of(
                manifest("old", 1, 0),
                manifest("old", 2, 0),
                manifest("old", 3, 1),
                manifest("old", 4, 2),
                manifest("old", 5, 2),
                manifest("new", 1, 0),
                manifest("new", 2, 0));
        for (int i = 0; i < manifests.size(); i++) {
            repository.place().write(repository.manifestFile(id(i)), manifests.get(i)::write);
        }
        assertThat(repository.lastBeforeEachLoss()).containsExactly(id(1), id(2), id(4));
    }

    @Test
    void aStoreMadeAnewFromWhatKafkaStillHadStaysBehind() {
        Manifest year = manifest("old", 100, 1);
        Manifest week = new Manifest(
                Layout.NEWEST_FORMAT, manifest("old", 200, 1).offsets(), 1, 7_000, List.of(), year.shards());
        assertThat(week.behind(year)).contains("events-0");
        assertThat(week.followsLossSince(year)).isTrue();
        assertThat(week.behind(week)).isEmpty();
    }

    private static String id(int number) {
        return BackupIds.of(Instant.ofEpochSecond(number));
    }

    private static Manifest manifest(String topicId, long offset, int holes) {
        return new Manifest(
                Layout.NEWEST_FORMAT,
                Map.of("events-0", new Manifest.Offset(topicId, offset)),
                holes,
                0,
                List.of(),
                List.of(new Manifest.Part(0, "")));
    }
}
