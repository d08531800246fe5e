package dev.tally.ingest.loop;

import dev.tally.event.Partition;
import dev.tally.ingest.loop.OwnedPartition.State;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A worker's partitions, and what holds for all of them together. */
final class Assignment {
    /** Replaced, never changed, so that other threads can read it. Null until the worker has joined its group. */
    private volatile @Nullable Map<Partition, OwnedPartition> owned;

    boolean hasJoined() {
        return owned != null;
    }

    Map<Partition, OwnedPartition> all() {
        Map<Partition, OwnedPartition> current = owned;
        return current == null ? Map.of() : current;
    }

    /** Returns whether any was new. */
    boolean add(Collection<Partition> partitions) {
        Map<Partition, OwnedPartition> next = new LinkedHashMap<>(all());
        partitions.forEach(partition -> next.putIfAbsent(partition, new OwnedPartition()));
        boolean grew = next.size() > all().size();
        owned = next;
        return grew;
    }

    void remove(Collection<Partition> partitions) {
        Map<Partition, OwnedPartition> next = new LinkedHashMap<>(all());
        partitions.forEach(next::remove);
        owned = next;
    }

    Set<Partition> where(Predicate<OwnedPartition> condition) {
        Set<Partition> found = new LinkedHashSet<>();
        all().forEach((partition, each) -> {
            if (condition.test(each)) {
                found.add(partition);
            }
        });
        return found;
    }

    boolean any(Predicate<OwnedPartition> condition) {
        return all().values().stream().anyMatch(condition);
    }

    boolean any(State state) {
        return any(each -> each.state() == state);
    }

    Stream<OwnedPartition> withCursors() {
        return all().values().stream().filter(OwnedPartition::hasCursor);
    }

    boolean hasUnflushedProgress() {
        return any(each -> each.hasCursor() && each.cursor().hasUnflushedProgress());
    }

    /** Whether each readable partition has been read as far as it reached at its resume. */
    boolean isReadToEnd() {
        return !any(each -> each.isReadable() && !each.cursor().isCaughtUp());
    }

    long lag() {
        return withCursors()
                .filter(OwnedPartition::isReadable)
                .mapToLong(each -> each.cursor().lag())
                .sum();
    }

    /** Returns whether there was any. */
    boolean dropFlushedBlockedCursors() {
        List<OwnedPartition> flushed = withCursors()
                .filter(each -> each.state() == State.BLOCKED && !each.cursor().hasUnflushedProgress())
                .toList();
        flushed.forEach(OwnedPartition::dropCursor);
        return !flushed.isEmpty();
    }
}
