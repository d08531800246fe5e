package dev.tally.store;

import java.time.Instant;
import java.time.InstantSource;
import java.time.YearMonth;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Removes the months that are no longer kept. They are counted back from the earliest of this worker's clock, the
 * servers' clocks and the newest month with counts, so no single wrong one can delete history.
 */
public final class Retention {
    private final Shards shards;
    private final InstantSource clock;
    private @Nullable YearMonth newestAdmitted;
    private volatile @Nullable YearMonth floor;

    public Retention(Shards shards, InstantSource clock) {
        this.shards = shards;
        this.clock = clock;
    }

    /** Call before flushing counts up to this month, so that the same batch's old events are seen to expire. */
    public synchronized void admit(YearMonth month) {
        if (newestAdmitted == null || month.isAfter(newestAdmitted)) {
            enforce(Contents.ofAll(shards), Optional.of(month));
            newestAdmitted = month;
        }
    }

    public synchronized void enforce(List<Contents> all) {
        enforce(all, Optional.empty());
    }

    private void enforce(List<Contents> all, Optional<YearMonth> incoming) {
        Optional<YearMonth> wanted =
                wantedFloor(all, incoming, shards.settings().retentionMonths());
        wantedFloor(all, incoming, shards.settings().visitorMonths())
                .ifPresent(month -> SketchUpkeep.expire(shards, all, month));
        wanted.ifPresent(month -> shards.run(all.stream()
                .filter(contents -> contents.floor() == null || contents.floor().isBefore(month))
                .map(contents -> shards.call(
                        contents.shard(), Scripts.EXPIRE, Wire.arguments(shards.layoutText(), Keys.number(month))))
                .toList()));
        floor = Stream.concat(wanted.stream(), all.stream().flatMap(contents -> Stream.ofNullable(contents.floor())))
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    private Optional<YearMonth> wantedFloor(
            List<Contents> all, Optional<YearMonth> incoming, @Nullable Integer months) {
        if (months == null) {
            return Optional.empty();
        }
        Instant now = all.stream().map(Contents::serverTime).reduce(clock.instant(), (a, b) -> a.isBefore(b) ? a : b);
        YearMonth thisMonth = YearMonth.from(now.atZone(shards.layout().zone()));
        return Stream.concat(incoming.stream(), all.stream().flatMap(contents -> contents.newestMonth().stream()))
                .max(Comparator.naturalOrder())
                .map(newest -> (newest.isBefore(thisMonth) ? newest : thisMonth).minusMonths(months - 1L));
    }

    /** The first month that is kept, as last seen. */
    public @Nullable YearMonth floor() {
        return floor;
    }
}
