package dev.tally.store.read;

import dev.tally.event.Series;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.store.owner.Owner;
import dev.tally.store.read.CounterSource.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The part of a call to {@code read-commands.lua} that reads owners' lists of live counters, and their counts. */
final class ListReads {
    /** The head or a chunk of an owner's list in a live hash. */
    @SuppressWarnings("ArrayRecordComponent")
    record Wanted(int entityIndex, String hash, Owner owner, byte[] field) {}

    /**
     * @param chunksLeft how many chunks of the list are still to be read
     * @param fields of counters, each after a separator. Some may be gone, and some may come twice.
     * @param counts one for each field, a line each
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Found(Wanted list, int chunksLeft, byte[] fields, String counts) {
        long heapBytes() {
            return (long) fields.length + counts.length();
        }
    }

    private final Selection selection;
    private final boolean whole;
    /** The script reads a group whole or not at all. */
    private final List<List<Wanted>> groups = new ArrayList<>();

    /** @param whole whether a head is read with all its chunks, however long that takes */
    ListReads(Selection selection, boolean whole) {
        this.selection = selection;
        this.whole = whole;
    }

    void add(List<Wanted> group) {
        groups.add(group);
    }

    boolean isEmpty() {
        return groups.isEmpty();
    }

    void addTo(List<byte[]> arguments) {
        if (groups.isEmpty()) {
            return;
        }
        arguments.add(Resp.utf8(whole));
        List<byte[]> events = selection.events().stream()
                .map(event -> Resp.utf8(Series.SEPARATOR + event))
                .toList();
        addList(arguments, events);
        addList(arguments, selection.breakdowns().containsValue(Set.of()) ? events : valueEndings());
        for (List<Wanted> group : groups) {
            addList(
                    arguments,
                    group.stream()
                            .flatMap(list -> Stream.of(Resp.utf8(list.hash()), list.field()))
                            .toList());
        }
    }

    /** How the fields of the selected values end in a list, and those of their breakdowns' sums. */
    private List<byte[]> valueEndings() {
        return selection.breakdowns().entrySet().stream()
                .flatMap(breakdown -> Stream.concat(Stream.of(breakdown.getKey()), breakdown.getValue().stream()))
                .map(text -> Owner.ending(text))
                .toList();
    }

    private static void addList(List<byte[]> arguments, List<byte[]> items) {
        arguments.add(Resp.utf8(items.size()));
        arguments.addAll(items);
    }

    List<Found> parse(List<?> replies) {
        List<Found> found = new ArrayList<>();
        for (Object reply : replies) {
            ReplyReader part = new ReplyReader(reply);
            Wanted list = groups.get((int) part.number()).get((int) part.number());
            found.add(new Found(list, (int) part.number(), part.bytes(), part.text()));
        }
        return found;
    }
}
