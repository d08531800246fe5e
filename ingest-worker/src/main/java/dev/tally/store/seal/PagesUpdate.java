package dev.tally.store.seal;

import dev.tally.store.format.PackedMonth;
import dev.tally.store.owner.Owner;
import dev.tally.store.owner.PackedPages;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Adds counts to one owner's pages, and splits as many pages as their growth asks for. */
final class PagesUpdate {
    /** Bounds what one step rewrites. */
    private static final int MAX_SPLITS = 128;

    private static final byte[] NONE = {};

    private final Owner owner;
    private final byte[] head;
    private final PackedPages held;
    private final Map<String, PackedMonth> counts;
    private final int pagesAfter;
    private final SortedSet<Integer> needed = new TreeSet<>();

    /** @param counts by key */
    PagesUpdate(Owner owner, byte[] head, Map<String, PackedMonth> counts) {
        this.owner = owner;
        this.head = head;
        this.counts = counts;
        held = PackedPages.parse(head);
        // By the size before this step, so that the pages to split can be fetched with the others.
        pagesAfter = Math.max(held.pages(), Math.min(pagesFor(held.bytes()), held.pages() + MAX_SPLITS));
        if (held.pages() > 0) {
            counts.keySet().forEach(key -> needed.add(held.pageOf(PackedPages.hash(key))));
            for (int page = held.pages(); page < pagesAfter; page++) {
                needed.add(held.pageOf(page));
            }
        }
    }

    private static int pagesFor(long bytes) {
        return (int) (bytes / PackedPages.PAGE_BYTES) + 1;
    }

    List<byte[]> fieldsToFetch() {
        return needed.stream().map(owner::pageField).toList();
    }

    /** Takes the values of {@link #fieldsToFetch} in turn, and uses up the counts. */
    void addTo(PackedHashUpdate update, Supplier<byte[]> fetched) {
        Map<Integer, byte[]> before = new HashMap<>();
        needed.forEach(page -> before.put(page, fetched.get()));
        Map<String, byte[]> entries = new LinkedHashMap<>();
        (held.pages() == 0 ? List.of(head) : before.values())
                .forEach(page -> PackedPages.readEntries(page, entries::put));
        counts.forEach((key, month) -> entries.put(key, month.packWith(entries.getOrDefault(key, NONE), update.names)));
        entries.values().removeIf(packed -> packed.length == 0);

        if (held.pages() > 0) {
            writePages(update, new PackedPages(pagesAfter, held.bytes()), before, entries);
            return;
        }
        byte[] all = PackedPages.page(entries);
        if (all.length <= PackedPages.PAGE_BYTES) {
            update.replace(owner.field(), head, all);
        } else {
            writePages(update, new PackedPages(pagesFor(all.length), 0), before, entries);
        }
    }

    private void writePages(
            PackedHashUpdate update, PackedPages layout, Map<Integer, byte[]> before, Map<String, byte[]> entries) {
        Map<Integer, Map<String, byte[]>> pages = new TreeMap<>();
        before.keySet().forEach(page -> pages.put(page, new LinkedHashMap<>()));
        entries.forEach((key, packed) -> pages.computeIfAbsent(
                        layout.pageOf(PackedPages.hash(key)), unused -> new LinkedHashMap<>())
                .put(key, packed));
        long bytes = layout.bytes();
        for (Map.Entry<Integer, Map<String, byte[]>> page : pages.entrySet()) {
            byte[] old = before.getOrDefault(page.getKey(), NONE);
            byte[] written = PackedPages.page(page.getValue());
            update.replace(owner.pageField(page.getKey()), old, written);
            bytes += written.length - old.length;
        }
        update.replace(owner.field(), head, new PackedPages(layout.pages(), bytes).newHead());
    }
}
