package dev.tally.store.shard;

import dev.tally.event.Sharding;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReadCommand;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Generation;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A store's shards: their layout, and which server holds each. Thread-safe. */
public final class Shards {
    private final StoreLocation location;
    private final ScriptRunner redis;
    private final StoreSettings settings;
    private final Layout layout;
    private final String layoutText;
    private final String[] prefixes;
    private final int deployments;
    private final boolean underConstruction;

    public Shards(ScriptRunner redis, StoreSettings settings, Layout layout) {
        this(StoreLocation.first(redis), settings, layout);
    }

    public Shards(StoreLocation location, StoreSettings settings, Layout layout) {
        this(location, settings, layout, layout.text(), false);
    }

    private Shards(
            StoreLocation location,
            StoreSettings settings,
            Layout layout,
            String layoutText,
            boolean underConstruction) {
        this.location = location;
        this.underConstruction = underConstruction;
        redis = location.redis();
        this.settings = settings;
        this.layout = layout;
        this.layoutText = Layout.inFormat(Layout.NEWEST_FORMAT, layoutText);
        prefixes = KeyNames.prefixes(generation().keyPrefix(settings.name()), layout.shards());
        deployments = redis.deployments().size();
    }

    /**
     * The store of this name, if any shard of it exists.
     *
     * @throws SettingException if the settings contradict it
     */
    public static Optional<Shards> find(ScriptRunner redis, StoreSettings settings) {
        return find(StoreLocation.current(redis, settings), settings);
    }

    public static Optional<Shards> find(StoreLocation.Current current, StoreSettings settings) {
        return current.firstShard().map(probe -> {
            Layout layout = Layout.parse(probe.layout());
            if (!current.location().generation().isFormerLayout(settings)) {
                layout.check(settings);
            }
            Shards shards = new Shards(current.location(), settings, layout, probe.layout(), false);
            shards.check(probe);
            return shards;
        });
    }

    /** As {@link #find}, for a command that needs the store to exist. */
    public static Shards open(ScriptRunner redis, StoreSettings settings) {
        return find(redis, settings)
                .orElseThrow(() -> new UnavailableException("Redis at " + String.join(", ", redis.deployments())
                        + " holds no store named " + settings.name() + ": `tally run` makes it"));
    }

    /** Looks for each of the shards on each of the first so many deployments, and returns those found. */
    public List<ShardProbe> probe(List<Integer> shards, int deploymentCount) {
        List<ScriptCall> calls = new ArrayList<>();
        for (int shard : shards) {
            for (int deployment = 0; deployment < deploymentCount; deployment++) {
                calls.add(ShardProbe.call(this, shard, deployment));
            }
        }
        List<Object> replies = redis.run(calls);
        return IntStream.range(0, calls.size())
                .mapToObj(i -> ShardProbe.parse(shards.get(i / deploymentCount), i % deploymentCount, replies.get(i)))
                .filter(probe -> !probe.layout().isEmpty())
                .toList();
    }

    /** Refuses to take shards for lost when they are only on another server than the settings say. */
    public void checkNotElsewhere(List<Integer> missing) {
        probe(missing, deployments).forEach(this::check);
    }

    private void check(ShardProbe probe) {
        checkServers(probe.servers());
        if (probe.deployment() != deploymentOf(probe.shard())) {
            throw new SettingException("Shard " + probe.shard() + " of the store " + settings.name() + " is on "
                    + redis.deployments().get(probe.deployment()) + ", but these settings put it on "
                    + redis.deployments().get(deploymentOf(probe.shard()))
                    + ": list the servers in the order that the store was made with");
        }
    }

    void checkServers(String servers) {
        if (!servers.equals(String.valueOf(deployments))) {
            throw new SettingException("The store " + settings.name() + " is spread over " + servers
                    + " server(s), but the settings list " + deployments + ": list those that it was made with");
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
    public Shards throttled(ScanThrottle throttle) {
        StoreLocation slowed = new StoreLocation(new ThrottledRunner(redis, throttle), generation());
        return new Shards(slowed, settings, layout, layoutText, underConstruction);
    }

    /** The same shards, as the recount sees them that has yet to switch to them. */
    public Shards underConstruction() {
        return new Shards(location, settings, layout, layoutText, true);
    }

    public boolean isUnderConstruction() {
        return underConstruction;
    }

    public StoreLocation location() {
        return location;
    }

    public Generation generation() {
        return location.generation();
    }

    public ScriptRunner redis() {
        return redis;
    }

    public Layout layout() {
        return layout;
    }

    public StoreSettings settings() {
        return settings;
    }

    /** As scripts compare it: in the newest format, whichever each shard has. */
    public String layoutText() {
        return layoutText;
    }

    /** Whether a shard that holds this layout is one of these. */
    public boolean matches(String heldLayout) {
        return heldLayout.equals(layoutText)
                || Layout.inFormat(Layout.NEWEST_FORMAT, heldLayout).equals(layoutText);
    }

    public int deployments() {
        return deployments;
    }

    public List<Integer> all() {
        return IntStream.range(0, layout.shards()).boxed().toList();
    }

    public String key(int shard, String name) {
        return prefixes[shard] + name;
    }

    public int deploymentOf(int shard) {
        return deploymentOf(shard, layout.shards(), deployments, redis.ranged());
    }

    static int deploymentOf(int shard, int shards, int deployments, boolean ranged) {
        return ranged ? Sharding.blockOf(shard, shards, deployments) : shard % deployments;
    }

    /** Declares meta, and the other keys that the script may write. */
    public ScriptCall call(int shard, Script script, List<String> written, Supplier<List<byte[]>> arguments) {
        List<String> keys = new ArrayList<>(written.size() + 1);
        keys.add(key(shard, KeyNames.META));
        written.forEach(name -> keys.add(key(shard, name)));
        return new ScriptCall(deploymentOf(shard), script, keys, arguments);
    }

    public ScriptCall call(int shard, Script script, List<byte[]> arguments) {
        return call(shard, script, List.of(), () -> arguments);
    }

    /** By the clock of each shard's server, in whole seconds. */
    public List<Instant> serverTimes(List<Integer> shards) {
        return run(shards.stream()
                        .map(shard -> call(shard, Script.TIME, List.of()))
                        .toList())
                .stream()
                .map(reply -> Instant.ofEpochSecond(Long.parseLong(new ReplyReader(reply).text())))
                .toList();
    }

    public List<Object> run(List<ScriptCall> calls) {
        return redis.run(calls);
    }

    public <T> Supplier<T> runAsync(Supplier<T> work) {
        return redis.runAsync(work);
    }

    public Optional<List<?>> readAtOnce(int shard, List<ReadCommand> lookups) {
        return redis.readAtOnce(deploymentOf(shard), prefixes[shard], lookups);
    }

    public Object run(ScriptCall call) {
        return redis.run(List.of(call)).get(0);
    }
}
