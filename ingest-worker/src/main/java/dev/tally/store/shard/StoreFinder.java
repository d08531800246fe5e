package dev.tally.store.shard;

import dev.tally.fault.SettingException;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import java.util.ArrayList;
import java.util.List;

/** Finds a store for a recount, whose settings describe the store that is to be, and not the one that is. */
public final class StoreFinder {
    private StoreFinder() {}

    /** The store may be on some of the servers, in any order. */
    public static Shards among(ScriptRunner candidates, StoreSettings wanted) {
        StoreSettings settings = wanted.withoutLayout();
        StoreLocation.Current current = StoreLocation.current(candidates, settings);
        if (current.firstShard().isEmpty()) {
            return Shards.open(candidates, settings);
        }
        ShardProbe first = current.firstShard().get();
        Layout layout = Layout.parse(first.layout());
        ScriptRunner redis = current.location().redis();
        Shards guess = new Shards(current.location(), settings, layout);
        List<ShardProbe> found = guess.probe(guess.all(), guess.deployments());
        int count = Integer.parseInt(first.servers());
        boolean ranged = !layout.ranges().isEmpty();
        List<String> urls = new ArrayList<>();
        for (int server = 0; server < count; server++) {
            int index = server;
            urls.add(found.stream()
                    .filter(probe -> Shards.deploymentOf(probe.shard(), layout.shards(), count, ranged) == index)
                    .map(probe -> redis.urls().get(probe.deployment()))
                    .findFirst()
                    .orElseThrow(() -> new SettingException("The store " + settings.name() + " is spread over " + count
                            + " server(s), and not all of them are listed: name each with --from")));
        }
        return new Shards(
                new StoreLocation(redis.at(urls, ranged), current.location().generation()), settings, layout);
    }
}
