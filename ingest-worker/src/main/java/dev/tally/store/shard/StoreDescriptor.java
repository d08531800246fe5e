package dev.tally.store.shard;

import dev.tally.fault.UnavailableException;
import dev.tally.store.format.Generation;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.StoreSettings;
import java.util.List;
import java.util.Objects;

/** What a store that Redis has lost needs in order to be counted again as it was. */
public record StoreDescriptor(Layout layout, StoreOrigin origin, Generation generation) {
    private static final String GENERATION = "\ngeneration\t";

    public static StoreDescriptor of(Shards shards) {
        StoreOrigin origin = ShardState.ofAll(shards).stream()
                .map(ShardState::origin)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new UnavailableException("Redis has just lost the store"));
        return new StoreDescriptor(shards.layout(), origin, shards.generation());
    }

    public static StoreDescriptor parse(String text) {
        String[] halves = text.split(GENERATION, 2);
        String[] parts = halves[0].split("\n", 2);
        return new StoreDescriptor(
                Layout.parse(parts[0]),
                StoreOrigin.parse(parts[1]),
                halves.length == 1 ? Generation.FIRST : Generation.parse(halves[1]));
    }

    public String text() {
        return layout.text() + "\n" + origin.text() + (generation.number() == 0 ? "" : GENERATION + generation.text());
    }

    /** Refuses another zone or resolution. The shards may be laid out anew, since none is left. */
    public Layout layoutFor(StoreSettings settings) {
        String name = settings.name();
        // Settings from before a recount must not undo it.
        if (generation.isFormerLayout(settings)) {
            return settings.ranges().equals(layout.ranges())
                    ? layout
                    : layout.changedBy(
                            new StoreSettings(name, null, null, settings.shards(), settings.ranges(), null), false);
        }
        layout.check(
                new StoreSettings(name, settings.zone(), settings.resolution(), null, List.of(), null),
                "Redis has lost it. Drop the setting to count it again; to begin anew, use another --name or delete the"
                        + " topic " + name + ".store and the group " + name);
        int shards = Objects.requireNonNullElse(settings.shards(), layout.shards());
        return Layout.forNewStore(
                new StoreSettings(name, layout.zone(), layout.resolution(), shards, settings.ranges(), null));
    }
}
