package dev.tally.store;

import java.util.ArrayList;
import java.util.List;

/** A sealed hash's dictionary of series. It only grows, and up to a limit; other series are spelled out where used. */
final class SeriesNames {
    private static final int LIMIT = 254;

    private final List<String> names;

    SeriesNames(String text) {
        names = new ArrayList<>(text.lines().toList());
    }

    /** Adds the series if it is new and there is room; else -1. */
    int indexOf(String series) {
        int index = names.indexOf(series);
        if (index < 0 && names.size() < LIMIT) {
            names.add(series);
            return names.size() - 1;
        }
        return index;
    }

    int size() {
        return names.size();
    }

    String get(int index) {
        return names.get(index);
    }

    String text() {
        return String.join("\n", names);
    }
}
