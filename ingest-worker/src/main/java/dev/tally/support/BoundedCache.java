package dev.tally.support;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Caches a function's results, and is cleared when it is full. Not thread-safe. */
public final class BoundedCache<K, V> {
    private static final int DEFAULT_MAX_SIZE = 10_000;

    private final Function<K, V> loader;
    private final int maxSize;
    private final Map<K, V> entries = new HashMap<>();

    public BoundedCache(Function<K, V> loader) {
        this(loader, DEFAULT_MAX_SIZE);
    }

    public BoundedCache(Function<K, V> loader, int maxSize) {
        this.loader = loader;
        this.maxSize = maxSize;
    }

    public V get(K key) {
        if (entries.size() == maxSize) {
            entries.clear();
        }
        return entries.computeIfAbsent(key, loader);
    }
}
