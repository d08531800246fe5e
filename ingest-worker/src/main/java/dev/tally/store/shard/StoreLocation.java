package dev.tally.store.shard;

import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Generation;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import java.util.List;
import java.util.Optional;

/** A generation of a store, and the servers that hold it. */
public record StoreLocation(ScriptRunner redis, Generation generation) {

    /** The generation in use, with the first of its shards that exists, if any does. */
    public record Current(StoreLocation location, Optional<ShardProbe> firstShard) {}

    public static StoreLocation first(ScriptRunner redis) {
        return new StoreLocation(redis, Generation.FIRST);
    }

    /** Follows each replaced generation to its successor. */
    public static Current current(ScriptRunner redis, StoreSettings settings) {
        StoreLocation location = first(redis);
        while (true) {
            Shards guess = location.withDefaultLayout(settings);
            Optional<ShardProbe> found = guess.probe(List.of(0), 1).stream()
                    .findFirst()
                    .or(() -> guess.probe(guess.all(), guess.deployments()).stream()
                            .findFirst());
            if (found.isEmpty() || found.get().successor().isEmpty()) {
                return new Current(location, found);
            }
            location = location.of(Generation.parse(found.get().successor()), settings);
        }
    }

    /** Where another generation is. These servers are preferred, as they may have other addresses from here. */
    public StoreLocation of(Generation other, StoreSettings settings) {
        StoreLocation here = new StoreLocation(redis, other);
        return other.servers().isEmpty() || here.isOnEveryServer(settings)
                ? here
                : new StoreLocation(redis.at(other.servers(), other.ranged()), other);
    }

    private boolean isOnEveryServer(StoreSettings settings) {
        if (generation.servers().size() != redis.urls().size() || generation.ranged() != redis.ranged()) {
            return false;
        } else if (generation.servers().equals(redis.urls())) {
            return true;
        }
        Shards guess = withDefaultLayout(settings);
        List<ShardProbe> found = guess.probe(guess.all(), guess.deployments());
        return found.stream().map(ShardProbe::deployment).distinct().count() == guess.deployments()
                && found.get(0).deployment() == 0;
    }

    /** A shard's keys do not depend on the layout, so any will do to look for shards. */
    public Shards withDefaultLayout(StoreSettings settings) {
        return new Shards(this, settings, Layout.forNewStore(settings));
    }
}
