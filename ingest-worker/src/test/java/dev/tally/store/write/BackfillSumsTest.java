package dev.tally.store.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.batch.Batch;
import dev.tally.event.Increments;
import dev.tally.event.Resolution;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.redis.ServerInfo;
import dev.tally.store.format.Layout;
import dev.tally.store.format.PackedMonth;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.Shards;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackfillSumsTest {
    private static final int ENTITIES = 6_000;
    private static final String SERIES = "entity\tview";

    @Test
    void busyMonthsAreAddedToInAHeapThatCouldNotHoldThemAllUnpacked() throws Exception {
        Process small = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BusyMonths.class.getName())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(small.getInputStream().readAllBytes(), UTF_8)).contains("packed [sealed:202606]");
        assertThat(small.waitFor()).isZero();
    }

    /** Adds a view to each entity of a full step, in an hourly month where each has counts in 300 hours. */
    static final class BusyMonths {
        public static void main(String[] arguments) {
            StoreSettings settings = new StoreSettings("tally", null, Resolution.HOUR, 1, List.of(), null);
            Layout layout = Layout.forNewStore(settings);
            Batch batch = new Batch(layout.periods(), 1, Integer.MAX_VALUE, Long.MAX_VALUE);
            long time = Instant.parse("2026-06-15T00:00:00Z").toEpochMilli();
            byte[] series = SERIES.getBytes(UTF_8);
            Increments record = new Increments();
            record.appendText(series, 0, series.length);
            for (int entity = 0; entity < ENTITIES; entity++) {
                byte[] id = Resp.utf8(entity);
                record.add(record.appendText(id, 0, id.length), id.length, 0, series.length, time, 1);
                batch.add(0, record, entity);
            }

            PackedMonth busy = new PackedMonth();
            for (int slot = 0; slot < 300; slot++) {
                busy.add(SERIES, slot, 1);
            }
            List<byte[]> held = new ArrayList<>(List.of(series));
            held.addAll(Collections.nCopies(ENTITIES + 1, busy.packWith(new byte[0], new SeriesNames(SERIES))));
            Object reply = List.of(Resp.utf8("1.1"), held);

            BackfillSums sums =
                    new BackfillSums(new Shards(new NoServer(), settings, layout), 0, batch, period -> true);
            System.out.println("packed " + sums.pack(List.of(reply).iterator()).keys());
        }
    }

    private static final class NoServer implements ScriptRunner {
        @Override
        public List<String> deployments() {
            return List.of("nowhere");
        }

        @Override
        public boolean ranged() {
            return false;
        }

        @Override
        public List<Object> run(List<ScriptCall> calls) {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<ServerInfo> primaries() {
            return List.of();
        }
    }
}
