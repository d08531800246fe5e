package dev.tally.store.generation;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.Position;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies a live store's counts from before a date into the shards of its next generation. Workers go on meanwhile, so
 * each month of each shard is copied at offsets of its own, which the copier remembers.
 */
public final class GenerationCopier {
    private static final Script MEASURE = LuaSource.load("generation/measure-shard.lua");

    private record ShardMonth(int shard, YearMonth month) {}

    private final Shards source;
    private final List<ShardState> states;
    private final Map<ShardMonth, Map<Partition, Position>> copiedAt = new HashMap<>();

    private Instant minutesFrom = Instant.EPOCH;

    /** Refuses a store with anything that it would leave behind. */
    public GenerationCopier(Shards source, List<ShardState> states) {
        this.source = source;
        this.states = states;
        for (ShardState state : states) {
            noteMinutes(state.inventory().minutes().completeFrom(), state);
            if (state.inventory().parked() > 0) {
                throw new TallyException("Some increments are parked: count them first, with `tally offsets --settle`");
            }
            for (String name : state.inventory().sizes().keySet()) {
                if (!isCopied(name) && !isMadeAnew(name)) {
                    throw new TallyException("The key " + source.key(state.shard(), name)
                            + " cannot be copied, so this store can be recounted only from its start");
                }
            }
        }
    }

    private static boolean isCopied(String name) {
        return KeyNames.isLive(KeyNames.baseName(name))
                || KeyNames.isPacked(KeyNames.baseName(name))
                || name.startsWith("visit");
    }

    private static boolean isMadeAnew(String name) {
        return name.equals(KeyNames.FRESH)
                || name.equals(KeyNames.PARKED)
                || name.equals(KeyNames.ERASURES)
                || KeyNames.isLeaders(name);
    }

    /** About how much of Redis a generation takes; 0 if the servers do not tell. */
    public static long bytesOf(Shards shards) {
        return shards
                .run(shards.all().stream()
                        .map(shard -> shards.call(shard, MEASURE, List.of()))
                        .toList())
                .stream()
                .mapToLong(Resp::number)
                .sum();
    }

    /**
     * Copies one month after another.
     *
     * @param end the first day that is left out
     * @param progress takes the share that is done, and may throw to end the copy
     */
    public void copy(UnfinishedShards target, LocalDate end, BreakdownCounts.Sink breakdowns, DoubleConsumer progress) {
        List<YearMonth> months = states.stream()
                .flatMap(state -> state.inventory().countMonths().stream())
                .distinct()
                .filter(month -> month.atDay(1).isBefore(end) && states.stream().allMatch(state -> keeps(state, month)))
                .sorted()
                .toList();
        // Most copies share their positions, of which there is one for each partition.
        Map<Map<Partition, Position>, Map<Partition, Position>> distinct = new HashMap<>();
        for (YearMonth month : months) {
            Map<String, MonthWriter> writers = new HashMap<>();
            for (ShardState state : states) {
                MonthDump dump = MonthDump.read(source, state.shard(), month, end, MonthCopy.KINDS);
                if (Integer.parseInt(dump.meta().getOrDefault("floor", "0")) > KeyNames.number(month)) {
                    throw new UnavailableException("Retention removed " + month + " while it was copied");
                }
                MonthCopy.of(dump, source.layout().periods(), end)
                        .forEach((name, counts) -> writers.computeIfAbsent(
                                        name, unused -> new MonthWriter(source.layout(), target, name))
                                .add(state.shard(), counts));
                BreakdownCounts.visit(
                        dump,
                        source.layout().periods(),
                        source.layout().periods().first(end),
                        breakdowns);
                noteMinutes(MinuteWindow.parseFrom(dump.meta().getOrDefault(MinuteWindow.FROM_FIELD, "")), state);
                copiedAt.put(
                        new ShardMonth(state.shard(), month),
                        distinct.computeIfAbsent(ShardState.positions(dump.meta(), new HashMap<>()), same -> same));
                progress.accept((double) copiedAt.size() / months.size() / states.size());
            }
            writers.values().forEach(MonthWriter::finish);
        }
    }

    private void noteMinutes(@Nullable Instant completeFrom, ShardState state) {
        // A shard that was migrated has no minutes of what it has counted so far.
        Instant from = Objects.requireNonNullElse(
                completeFrom,
                state.inventory().serverTime().truncatedTo(ChronoUnit.MINUTES).plusSeconds(60));
        minutesFrom = from.isAfter(minutesFrom) ? from : minutesFrom;
    }

    /** All that was copied from this time on was kept by the minute. */
    public Instant minutesFrom() {
        return minutesFrom;
    }

    private static boolean keeps(ShardState state, YearMonth month) {
        YearMonth floor = state.inventory().floor();
        return floor == null || !month.isBefore(floor);
    }

    /** The copy of this shard's month is the sum of the records below these. A month that it lacked was empty. */
    public Map<Partition, Position> positions(int shard, YearMonth month) {
        return Objects.requireNonNullElse(
                copiedAt.get(new ShardMonth(shard, month)), states.get(shard).positions());
    }

    /** Every value of {@link #positions}. */
    public List<Map<Partition, Position>> allPositions() {
        return Stream.concat(copiedAt.values().stream(), states.stream().map(ShardState::positions))
                .distinct()
                .toList();
    }
}
