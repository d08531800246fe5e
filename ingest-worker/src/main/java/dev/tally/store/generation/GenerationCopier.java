package dev.tally.store.generation;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Position;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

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

    /** Refuses a store with anything that it would leave behind. */
    public GenerationCopier(Shards source, List<ShardState> states) {
        this.source = source;
        this.states = states;
        for (ShardState state : states) {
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
        return KeyNames.isLive(name) || KeyNames.isSealed(name);
    }

    private static boolean isMadeAnew(String name) {
        return name.equals(KeyNames.FRESH) || name.equals(KeyNames.PARKED) || KeyNames.isLeaders(name);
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
    public void copy(UnfinishedShards target, LocalDate end, DoubleConsumer progress) {
        List<YearMonth> months = states.stream()
                .flatMap(state -> state.inventory().countMonths().stream())
                .distinct()
                .filter(month -> month.atDay(1).isBefore(end) && states.stream().allMatch(state -> keeps(state, month)))
                .sorted()
                .toList();
        // Most copies share their positions, of which there is one for each partition.
        Map<Map<Partition, Position>, Map<Partition, Position>> distinct = new HashMap<>();
        for (YearMonth month : months) {
            MonthWriter writer = new MonthWriter(source.layout(), target, KeyNames.sealed(month));
            for (ShardState state : states) {
                MonthCopy copy = MonthCopy.read(source, state.shard(), month, end);
                if (!copy.floor().isEmpty() && Integer.parseInt(copy.floor()) > KeyNames.number(month)) {
                    throw new UnavailableException("Retention removed " + month + " while it was copied");
                }
                writer.add(state.shard(), copy);
                copiedAt.put(
                        new ShardMonth(state.shard(), month), distinct.computeIfAbsent(copy.positions(), same -> same));
                progress.accept((double) copiedAt.size() / months.size() / states.size());
            }
            writer.finish();
        }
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
