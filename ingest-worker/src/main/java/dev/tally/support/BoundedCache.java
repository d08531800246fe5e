package dev.tally.support;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Remembers a function's results, and forgets them all once there are too many. For one thread. */
public final class BoundedCache<K, V> {
    private static final int USUAL_LIMIT = 10_000;

    private final Function<K, V> function;
    private final int limit;
    private final Map<K, V> known = new HashMap<>();

    public BoundedCache(Function<K, V> function) {
        this(function, USUAL_LIMIT);
    }

    public BoundedCache(Function<K, V> function, int limit) {
        this.function = function;
        this.limit = limit;
    }

    public V get(K key) {
        if (known.size() == limit) {
            known.clear();
        }
        return known.computeIfAbsent(key, function);
    }
}
