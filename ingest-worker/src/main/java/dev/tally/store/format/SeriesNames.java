package dev.tally.store.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sealed hash's dictionary of series. It only grows, and up to a limit; other series are spelled out where used. */
public final class SeriesNames {
    private static final int LIMIT = 254;

    private final List<String> names;
    /** Made when first needed, as a reader never does. */
    private @Nullable Map<String, Integer> indexes;

    public SeriesNames(String text) {
        names = new ArrayList<>(text.lines().toList());
    }

    /** Adds the series if it is new and there is room; else -1. */
    int indexOf(String series) {
        if (indexes == null) {
            indexes = new HashMap<>();
            for (int i = 0; i < names.size(); i++) {
                indexes.putIfAbsent(names.get(i), i);
            }
        }
        int index = indexes.getOrDefault(series, -1);
        if (index < 0 && names.size() < LIMIT) {
            index = names.size();
            names.add(series);
            indexes.put(series, index);
        }
        return index;
    }

    /** Whether the series has a name, which it gets now if there is room. */
    public boolean tryToName(String series) {
        return indexOf(series) >= 0;
    }

    public boolean isFull() {
        return names.size() >= LIMIT;
    }

    int size() {
        return names.size();
    }

    String get(int index) {
        return names.get(index);
    }

    /** Whether all that was packed with the other names can be read with these. */
    public boolean startsWith(SeriesNames other) {
        return other.size() <= size() && names.subList(0, other.size()).equals(other.names);
    }

    public String text() {
        return String.join("\n", names);
    }
}
