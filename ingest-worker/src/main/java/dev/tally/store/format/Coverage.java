package dev.tally.store.format;

import dev.tally.event.Partition;
import dev.tally.event.Series;
import java.time.Instant;
import java.time.YearMonth;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far an answer can be trusted.
 *
 * @param asOf every record that Kafka had committed by then is counted; null while some partition has yet to be read
 *     to its end, so that any period may be partial
 * @param holes times whose records were never counted: before the store's start, or in an accepted gap
 * @param floor retention has removed the months before this one
 * @param parked increments in the shards read that could not be applied, as their counter would overflow
 * @param unsplit the counts read that were not split as the question asks
 * @param neverCaughtUp whether a shard is in its first count or a recount, and may lack nearly everything
 * @param stopped the partitions that are not being counted until an operator acts
 * @param minutesFrom in a read by the minute, earlier minutes may lack counts; the epoch in any other
 */
public record Coverage(
        @Nullable Instant asOf,
        List<Hole> holes,
        @Nullable YearMonth floor,
        long parked,
        List<Unsplit> unsplit,
        boolean neverCaughtUp,
        Set<Partition> stopped,
        Instant minutesFrom) {
    public Coverage(@Nullable Instant asOf, List<Hole> holes, @Nullable YearMonth floor, long parked) {
        this(asOf, holes, floor, parked, List.of(), asOf == null, Set.of(), Instant.EPOCH);
    }

    /**
     * The periods, ascending, with counts that were not split as asked, and the series of one of them.
     *
     * @param unlisted the values that may be among these counts of "other"; empty if they lack the field itself
     */
    public record Unsplit(String field, Set<String> unlisted, Series example, List<Integer> periods) {}

    /**
     * A span of time with both ends included. It is open to the past if {@code from} is null.
     *
     * @param gap whether something was lost, rather than from before the store's start
     */
    public record Hole(@Nullable Instant from, Instant to, boolean gap) {
        public Hole(@Nullable Instant from, Instant to) {
            this(from, to, from != null);
        }
    }

    /** The coverage of an answer that joins this one's counts and the other's. */
    public Coverage and(Coverage other) {
        Set<Hole> all = new LinkedHashSet<>(holes);
        all.addAll(other.holes);
        return new Coverage(
                asOf == null || other.asOf == null ? null : asOf.isBefore(other.asOf) ? asOf : other.asOf,
                List.copyOf(all),
                floor == null || (other.floor != null && other.floor.isAfter(floor)) ? other.floor : floor,
                parked + other.parked,
                Stream.concat(unsplit.stream(), other.unsplit.stream()).toList(),
                neverCaughtUp || other.neverCaughtUp,
                stopped.containsAll(other.stopped)
                        ? stopped
                        : Stream.concat(stopped.stream(), other.stopped.stream())
                                .collect(Collectors.toSet()),
                minutesFrom.isAfter(other.minutesFrom) ? minutesFrom : other.minutesFrom);
    }

    public Coverage with(List<Unsplit> found) {
        return new Coverage(asOf, holes, floor, parked, found, neverCaughtUp, stopped, minutesFrom);
    }

    public Coverage withMinutesFrom(Instant time) {
        return new Coverage(asOf, holes, floor, parked, unsplit, neverCaughtUp, stopped, time);
    }

    public Coverage with(boolean firstCount, Set<Partition> waiting) {
        return new Coverage(asOf, holes, floor, parked, unsplit, firstCount, waiting, minutesFrom);
    }
}
