package dev.tally.store.seal;

import dev.tally.redis.Resp;
import dev.tally.store.format.SeriesNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** New values for some fields of a packed hash, with those that they were made from. */
final class PackedHashUpdate {
    final String hash;
    /** Packing adds to them. */
    final SeriesNames names;

    private final String namesBefore;
    private final List<byte[]> fields = new ArrayList<>();
    private final List<byte[]> before = new ArrayList<>();
    private final List<byte[]> after = new ArrayList<>();

    PackedHashUpdate(String hash, String namesBefore) {
        this.hash = hash;
        this.namesBefore = namesBefore;
        names = new SeriesNames(namesBefore);
    }

    /** An empty value stands for no field. */
    void replace(byte[] field, byte[] expected, byte[] value) {
        fields.add(field);
        before.add(expected);
        after.add(value);
    }

    boolean isEmpty() {
        return fields.isEmpty();
    }

    /** By entity. Only for a hash of entities' own counts. */
    Map<String, byte[]> newValues() {
        Map<String, byte[]> values = new LinkedHashMap<>();
        fields.forEach(field -> values.put(Resp.text(field), after.get(values.size())));
        return values;
    }

    /** As {@code seal-month.lua} takes it. */
    void addTo(List<byte[]> arguments) {
        arguments.addAll(Resp.arguments(hash, namesBefore, names.text(), fields.size()));
        List.of(fields, before, after).forEach(arguments::addAll);
    }
}
