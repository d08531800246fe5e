package dev.tally.recount;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.store.SketchStore;
import dev.tally.store.TestStore;
import dev.tally.store.read.SketchReader.Share;
import java.time.LocalDate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SketchComparisonIT {
    private static final LocalDate DAY = LocalDate.of(2027, 1, 2);

    @AutoClose
    final SketchStore store = new SketchStore();

    @Test
    void aShardThatDoesNotFitTheHeapIsComparedInSharesThatCoverEachSketchOnce() {
        store.visitEach(300, DAY);
        store.seal();
        store.visitEach(400, DAY);
        // The recount, which stays in the batch, has one visitor that the store lacks.
        for (int i = 0; i < 400; i++) {
            store.visit("e" + i, DAY, false, DAY + "-" + i);
        }
        store.visit("e7", DAY, false, DAY + "-8");

        long sketches = 0;
        long differing = 0;
        int passes = 0;
        for (int shard : store.shards.all()) {
            for (Share left = Share.whole(shard); left.from() < left.to(); passes++) {
                SketchComparison comparison = new SketchComparison(TestStore.ALL, 20_000);
                Share read = comparison.read(store.counts.reader.sketches(TestStore.ALL), left);
                comparison.recounted(store.counts.batch, new Partition("flushed", 0), 0);
                sketches += comparison.sketches();
                differing += comparison.differences().size();
                assertThat(comparison.differingShares())
                        .hasSize(comparison.differences().size());
                left = new Share(shard, read.to(), left.to());
            }
        }

        assertThat(passes).isGreaterThan(4);
        assertThat(sketches).as("with the site's two parts").isEqualTo(402);
        assertThat(differing).isOne();
    }
}
