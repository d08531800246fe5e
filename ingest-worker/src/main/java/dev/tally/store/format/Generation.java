package dev.tally.store.format;

import java.util.List;
import java.util.stream.Stream;

/**
 * One of the sets of shards that a store has had. Each recount makes the next, under other key names.
 *
 * @param number greater than that of any earlier generation
 * @param servers their URLs without credentials; empty if no recount has moved the store
 * @param ranged whether each of those servers holds one id range
 * @param formerLayouts those of earlier generations, which workers' settings may still describe
 */
public record Generation(long number, List<String> servers, boolean ranged, List<String> formerLayouts) {
    public static final Generation FIRST = new Generation(0, List.of(), false, List.of());

    /** The field of a replaced shard's meta that names the generation which replaced it. */
    public static final String SUCCESSOR = "successor";

    /** The layout of a replaced shard whose keys have been removed. */
    public static final String MOVED = "moved";

    public static Generation parse(String text) {
        List<String> parts = List.of(text.split("\t", -1));
        return new Generation(
                Long.parseLong(parts.get(0)),
                parts.get(1).isEmpty() ? List.of() : List.of(parts.get(1).split(" ", -1)),
                parts.get(2).equals("range"),
                parts.subList(3, parts.size()));
    }

    public String text() {
        Stream<String> head = Stream.of(String.valueOf(number), String.join(" ", servers), ranged ? "range" : "hash");
        return String.join("\t", Stream.concat(head, formerLayouts.stream()).toList());
    }

    /** What stands before the hash tag in each of its keys. */
    public String keyPrefix(String store) {
        return number == 0 ? store : store + ":g" + number;
    }

    /** Whether the settings would do for an earlier generation. */
    public boolean isFormerLayout(StoreSettings settings) {
        return formerLayouts.stream().map(Layout::parse).anyMatch(former -> former.allows(settings));
    }
}
