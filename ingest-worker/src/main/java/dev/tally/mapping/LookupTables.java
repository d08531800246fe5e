package dev.tally.mapping;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A mapping's lookup tables. Its text holds only their digests, which alone decide what a record counts.
 *
 * @param digests by name
 * @param source where this process gets their rows
 */
public record LookupTables(Map<String, String> digests, TableSource source) {
    public static final String KEY = "tables";
    public static final LookupTables NONE = new LookupTables(Map.of(), TableSource.NONE);

    public LookupTables {
        digests = Collections.unmodifiableMap(new TreeMap<>(digests));
    }

    public static LookupTables of(Map<String, LookupTable> tables) {
        Map<String, String> digests = new TreeMap<>();
        tables.forEach((name, table) -> digests.put(name, table.digest()));
        return new LookupTables(digests, TableSource.of(List.copyOf(tables.values())));
    }

    /** Throws an UnavailableException if one cannot be had. */
    public Map<String, Map<String, String>> load() {
        Map<String, Map<String, String>> tables = new TreeMap<>();
        digests.forEach((name, digest) -> tables.put(name, source.require(digest)));
        return tables;
    }

    /** The same tables, held in memory from now on. */
    public LookupTables loaded() {
        return new LookupTables(
                digests,
                TableSource.of(digests.values().stream().map(source::require).toList()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LookupTables tables && digests.equals(tables.digests);
    }

    @Override
    public int hashCode() {
        return digests.hashCode();
    }
}
