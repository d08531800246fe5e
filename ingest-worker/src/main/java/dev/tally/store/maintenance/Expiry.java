package dev.tally.store.maintenance;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a retention removes from the shards as they were read, and the removal. */
final class Expiry {
    /**
     * How the removal went.
     *
     * @param raised whether any floor rose
     * @param refused whether any shard is damaged, or has recorded another retention since it was read
     */
    record Outcome(boolean raised, boolean refused) {}

    private static final Script SCRIPT = LuaSource.load("maintenance/expire-months.lua");

    private final Shards shards;
    private final List<ShardInventory> all;
    private final @Nullable YearMonth countsFloor;
    private final @Nullable YearMonth visitorsFloor;
    private final @Nullable YearMonth breakdownsFloor;

    /** Counts the months back from {@code newest}. Without that, nothing goes. */
    Expiry(Shards shards, List<ShardInventory> all, RetentionMonths kept, @Nullable YearMonth newest) {
        this.shards = shards;
        this.all =
                all.stream().filter(inventory -> inventory.retention() != null).toList();
        countsFloor = floor(newest, kept.counts());
        visitorsFloor = floor(newest, kept.visitors());
        breakdownsFloor = kept.breakdowns() < kept.counts() ? floor(newest, kept.breakdowns()) : null;
    }

    /**
     * Counts back from the earliest of this process's clock, the servers' clocks and the newest month with counts, so
     * no single wrong one can delete history.
     *
     * @param incoming a month that is about to get counts
     */
    static Expiry due(
            Shards shards, List<ShardInventory> all, RetentionMonths kept, Instant now, @Nullable YearMonth incoming) {
        YearMonth thisMonth = thisMonth(shards, all, now);
        YearMonth newest = Stream.concat(
                        Stream.ofNullable(incoming),
                        all.stream().flatMap(inventory -> inventory.newestMonth().stream()))
                .max(Comparator.naturalOrder())
                .map(month -> month.isBefore(thisMonth) ? month : thisMonth)
                .orElse(null);
        return new Expiry(shards, all, kept, newest);
    }

    static YearMonth thisMonth(Shards shards, List<ShardInventory> all, Instant now) {
        Instant earliest = all.stream().map(ShardInventory::serverTime).reduce(now, (a, b) -> a.isBefore(b) ? a : b);
        return YearMonth.from(earliest.atZone(shards.layout().zone()));
    }

    private static @Nullable YearMonth floor(@Nullable YearMonth newest, int months) {
        return newest == null || months == RetentionMonths.UNLIMITED ? null : newest.minusMonths(months - 1L);
    }

    @Nullable
    YearMonth countsFloor() {
        return countsFloor;
    }

    /** What goes, as it follows "removes" in a sentence. Empty if nothing does. */
    Optional<String> describe() {
        StringJoiner parts = new StringJoiner(" and ");
        span(below(countsFloor, ShardInventory::countMonths)).ifPresent(span -> parts.add("the counts of " + span));
        span(below(breakdownsFloor, ShardInventory::breakdownMonths))
                .ifPresent(span -> parts.add("the breakdowns of " + span));
        span(below(visitorsFloor, ShardInventory::sketchMonths))
                .ifPresent(span -> parts.add("the visitors of " + span));
        return Optional.of(parts.toString()).filter(text -> !text.isEmpty());
    }

    private static Optional<String> span(SortedSet<YearMonth> months) {
        return switch (months.size()) {
            case 0 -> Optional.empty();
            case 1 -> Optional.of(months.first().toString());
            default -> Optional.of(months.size() + " months (" + months.first() + " to " + months.last() + ")");
        };
    }

    private SortedSet<YearMonth> below(@Nullable YearMonth floor, Function<ShardInventory, List<YearMonth>> months) {
        return all.stream()
                .flatMap(inventory -> months.apply(inventory).stream())
                .filter(month -> floor != null && month.isBefore(floor))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Raises the floors. */
    Outcome apply() {
        List<Long> replies = new ArrayList<>();
        if (visitorsFloor != null
                && !below(visitorsFloor, ShardInventory::sketchMonths).isEmpty()) {
            replies.addAll(raiseFloor("visitors", all, visitorsFloor));
        }
        if (breakdownsFloor != null
                && !below(breakdownsFloor, ShardInventory::breakdownMonths).isEmpty()) {
            replies.addAll(raiseFloor("breakdowns", all, breakdownsFloor));
        }
        YearMonth floor = countsFloor;
        if (floor != null) {
            List<ShardInventory> lower = all.stream()
                    .filter(inventory ->
                            inventory.floor() == null || inventory.floor().isBefore(floor))
                    .toList();
            replies.addAll(raiseFloor("counts", lower, floor));
        }
        return new Outcome(replies.contains(1L), replies.contains(-1L));
    }

    private List<Long> raiseFloor(String kind, List<ShardInventory> inventories, YearMonth floor) {
        List<ScriptCall> calls = new ArrayList<>();
        for (ShardInventory inventory : inventories) {
            String retention = Objects.requireNonNull(inventory.retention()).text();
            calls.add(shards.call(
                    inventory.shard(),
                    SCRIPT,
                    Resp.arguments(shards.layoutText(), retention, kind, KeyNames.number(floor))));
        }
        return shards.run(calls).stream().map(Resp::number).toList();
    }
}
