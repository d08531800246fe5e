package dev.tally.store.migrate;

import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.owner.Owner;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Formats 1 and 2 kept a sorted set beside a live hash, {@code rare:}, where format 3 keeps lists in that hash. */
final class RareSeries {
    private static final String PREFIX = "rare:";
    private static final int CHUNK_BYTES = 2_000;

    private RareSeries() {}

    /** Replaces the sets among a backup's keys. Returns whether there were any. */
    static boolean replaceByLists(Map<String, List<byte[]>> keys) {
        List<String> sets =
                keys.keySet().stream().filter(name -> name.startsWith(PREFIX)).toList();
        for (String set : sets) {
            List<byte[]> members = Objects.requireNonNull(keys.remove(set));
            keys.computeIfPresent("live:" + set.substring(PREFIX.length()), (name, items) -> withLists(items, members));
        }
        return !sets.isEmpty();
    }

    private static List<byte[]> withLists(List<byte[]> liveItems, List<byte[]> members) {
        Map<Owner, List<ByteArrayOutputStream>> lists = new HashMap<>();
        for (byte[] member : members) {
            // The entity, the event and the kind, with byte 255 between.
            String[] parts = new String(member, StandardCharsets.ISO_8859_1).split("\u00ff", -1);
            List<ByteArrayOutputStream> chunks = lists.computeIfAbsent(
                    Owner.parse(parts[0].getBytes(StandardCharsets.ISO_8859_1), 0), unused -> new ArrayList<>());
            if (chunks.isEmpty() || chunks.get(chunks.size() - 1).size() >= CHUNK_BYTES) {
                chunks.add(new ByteArrayOutputStream());
            }
            ByteArrayOutputStream chunk = chunks.get(chunks.size() - 1);
            chunk.write(Owner.PART_SEPARATOR);
            chunk.writeBytes((parts[2] + Series.SEPARATOR + parts[1] + HashFields.BEFORE_ENTITY + parts[0])
                    .getBytes(StandardCharsets.ISO_8859_1));
        }
        List<byte[]> items = new ArrayList<>(liveItems);
        lists.forEach((owner, chunks) -> {
            items.addAll(List.of(owner.listField(), Resp.utf8(chunks.size())));
            for (int i = 0; i < chunks.size(); i++) {
                items.addAll(List.of(owner.listField(i), chunks.get(i).toByteArray()));
            }
        });
        return items;
    }
}
