package dev.tally.mapping;

import dev.tally.fault.UnavailableException;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Where lookup tables can be had by their digests. Thread-safe. */
@FunctionalInterface
public interface TableSource {
    TableSource NONE = digest -> Optional.empty();

    Optional<LookupTable> find(String digest);

    static TableSource of(Collection<LookupTable> tables) {
        return digest ->
                tables.stream().filter(table -> table.digest().equals(digest)).findAny();
    }

    default LookupTable require(String digest) {
        return find(digest)
                .orElseThrow(() -> new UnavailableException("The lookup table " + digest
                        + " is not in the store's topic of tables: start a worker that is given its file,"
                        + " or run restore or rebuild"));
    }

    default TableSource or(TableSource other) {
        return digest -> find(digest).or(() -> other.find(digest));
    }

    /** Gives all decoders one copy of a table, for as long as any of them holds it. */
    default TableSource shared() {
        Map<String, WeakReference<LookupTable>> loaded = new HashMap<>();
        return digest -> {
            synchronized (loaded) {
                Optional<LookupTable> table = Optional.ofNullable(loaded.get(digest))
                        .map(WeakReference::get)
                        .or(() -> find(digest));
                table.ifPresent(found -> loaded.put(digest, new WeakReference<>(found)));
                return table;
            }
        };
    }
}
