package dev.tally.store;

import dev.tally.event.Sharding;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.Lookup;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A store's shards: their layout, and which server holds each. Thread-safe. */
public final class Shards {
    private final ScriptRunner redis;
    private final StoreSettings settings;
    private final Layout layout;
    private final String layoutText;
    private final String[] prefixes;
    private final int places;

    public Shards(ScriptRunner redis, StoreSettings settings, Layout layout) {
        this(redis, settings, layout, layout.text());
    }

    private Shards(ScriptRunner redis, StoreSettings settings, Layout layout, String layoutText) {
        this.redis = redis;
        this.settings = settings;
        this.layout = layout;
        this.layoutText = Layout.inFormat(Layout.PLAIN_FORMAT, layoutText);
        prefixes = Keys.prefixes(settings.name(), layout.shards());
        places = redis.places().size();
    }

    /**
     * The store of this name, if any shard of it exists.
     *
     * @throws SettingException if the settings contradict it
     */
    public static Optional<Shards> find(ScriptRunner redis, StoreSettings settings) {
        Shards guess = new Shards(redis, settings, Layout.forNewStore(settings));
        Optional<Sighting> sighting = guess.look(List.of(0), 1).stream()
                .findFirst()
                .or(() -> guess.look(guess.all(), guess.places).stream().findFirst());
        return sighting.map(seen -> {
            Layout layout = Layout.parse(seen.layout());
            layout.check(settings);
            Shards shards = new Shards(redis, settings, layout, seen.layout());
            shards.check(seen);
            return shards;
        });
    }

    /** As {@link #find}, for a command that needs the store to exist. */
    public static Shards open(ScriptRunner redis, StoreSettings settings) {
        return find(redis, settings)
                .orElseThrow(() -> new UnavailableException("Redis at " + String.join(", ", redis.places())
                        + " holds no store named " + settings.name() + ": `tally run` makes it"));
    }

    record Sighting(int shard, int place, String layout, String servers, String restoredFrom) {}

    List<Sighting> look(List<Integer> shards, int firstPlaces) {
        List<ScriptCall> calls = new ArrayList<>();
        for (int shard : shards) {
            for (int place = 0; place < firstPlaces; place++) {
                calls.add(new ScriptCall(place, Scripts.PROBE, List.of(key(shard, Keys.META)), List::of));
            }
        }
        List<Object> replies = redis.run(calls);
        List<Sighting> sightings = new ArrayList<>();
        for (int i = 0; i < replies.size(); i++) {
            List<?> reply = Wire.list(replies.get(i));
            if (reply.get(0) != null) {
                sightings.add(new Sighting(
                        shards.get(i / firstPlaces),
                        i % firstPlaces,
                        Wire.text(reply.get(0)),
                        Wire.text(reply.get(1)),
                        Wire.text(reply.get(2))));
            }
        }
        return sightings;
    }

    /** Refuses to take shards for lost when they are only on another server than the settings say. */
    public void checkNotElsewhere(List<Integer> missing) {
        look(missing, places).forEach(this::check);
    }

    private void check(Sighting seen) {
        checkServers(seen.servers());
        if (seen.place() != placeOf(seen.shard())) {
            throw new SettingException("Shard " + seen.shard() + " of the store " + settings.name() + " is on "
                    + redis.places().get(seen.place()) + ", but these settings put it on "
                    + redis.places().get(placeOf(seen.shard()))
                    + ": list the servers in the order that the store was made with");
        }
    }

    void checkServers(String servers) {
        if (!servers.equals(String.valueOf(places))) {
            throw new SettingException("The store " + settings.name() + " is spread over " + servers
                    + " server(s), but the settings list " + places + ": list those that it was made with");
        }
    }

    /** Refuses servers that may evict counters. */
    public void checkEviction() {
        redis.primaries().stream()
                .filter(server -> server.evictsAnyKey())
                .findFirst()
                .ifPresent(server -> {
                    throw new SettingException("Redis at " + server.address() + " has maxmemory-policy "
                            + server.text("maxmemory_policy") + ", which evicts counters: set it to noeviction");
                });
    }

    /** Whether a server is at or near its memory limit. */
    public boolean isShortOfMemory() {
        return redis.primaries().stream()
                .anyMatch(server -> server.number("maxmemory") > 0
                        && server.number("used_memory") > server.number("maxmemory") / 10 * 9);
    }

    /** The same shards, with every round trip reported. */
    Shards paced(Pace pace) {
        return new Shards(new PacedRunner(redis, pace), settings, layout, layoutText);
    }

    public Layout layout() {
        return layout;
    }

    public StoreSettings settings() {
        return settings;
    }

    /** As scripts compare it: in the plain format, whichever each shard has. */
    String layoutText() {
        return layoutText;
    }

    /** Whether a shard that holds this layout is one of these. */
    boolean matches(String heldLayout) {
        return heldLayout.equals(layoutText)
                || Layout.inFormat(Layout.PLAIN_FORMAT, heldLayout).equals(layoutText);
    }

    int places() {
        return places;
    }

    List<Integer> all() {
        return IntStream.range(0, layout.shards()).boxed().toList();
    }

    String key(int shard, String name) {
        return prefixes[shard] + name;
    }

    int placeOf(int shard) {
        return redis.ranged() ? Sharding.blockOf(shard, layout.shards(), places) : shard % places;
    }

    /** Declares meta, and the other keys that the script may write. */
    ScriptCall call(int shard, Script script, List<String> written, Supplier<List<byte[]>> arguments) {
        List<String> keys = new ArrayList<>(written.size() + 1);
        keys.add(key(shard, Keys.META));
        written.forEach(name -> keys.add(key(shard, name)));
        return new ScriptCall(placeOf(shard), script, keys, arguments);
    }

    ScriptCall call(int shard, Script script, List<byte[]> arguments) {
        return call(shard, script, List.of(), () -> arguments);
    }

    List<Object> run(List<ScriptCall> calls) {
        return redis.run(calls);
    }

    <T> Supplier<T> ahead(Supplier<T> work) {
        return redis.ahead(work);
    }

    Optional<List<?>> readAtOnce(int shard, List<Lookup> lookups) {
        return redis.readAtOnce(placeOf(shard), prefixes[shard], lookups);
    }

    Object run(ScriptCall call) {
        return redis.run(List.of(call)).get(0);
    }
}
