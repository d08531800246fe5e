package dev.tally.store.dump;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.maintenance.RemoveShardScript;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardProbe;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a backup's shards. Each is built under other names and swapped in atomically, so none is ever probe in part. */
public final class ShardInstaller {
    private static final Script STAGE_KEY = LuaSource.load("dump/stage-key.lua");
    private static final Script INSTALL_SHARD = LuaSource.load("dump/install-shard.lua");
    /** Even, so that a field stays with its value. */
    private static final int ITEMS_PER_CALL = 4_000;
    /** How long the half-built shard of an interrupted restore takes up memory. */
    private static final Duration STAGED_TTL = Duration.ofHours(1);

    private final ScriptRunner redis;
    private final Shards shards;
    private final String takenMillis;
    private final boolean overwrite;
    private final String run = UUID.randomUUID().toString();

    /** Any of the backup's shards will do as the sample. Refuses settings that contradict its layout. */
    public ShardInstaller(
            ScriptRunner redis, StoreSettings settings, ShardDump sample, Instant taken, boolean overwrite) {
        StoreLocation location = StoreLocation.current(redis, settings).location();
        if (!location.generation().isFormerLayout(settings)) {
            sample.layout().check(settings);
        }
        this.redis = location.redis();
        this.overwrite = overwrite;
        shards = new Shards(location, settings, sample.layout());
        takenMillis = String.valueOf(taken.toEpochMilli());
    }

    /**
     * The shards to write: all, or those that an interrupted restore of this backup did not reach. Writes nothing.
     *
     * @throws SettingException if there is a store in the way
     */
    public Set<Integer> shardsToInstall() {
        shards.checkEviction();
        List<ShardProbe> found = overwrite ? List.of() : shards.probe(shards.all(), shards.deployments());
        boolean canResume = found.size() < shards.layout().shards()
                && found.stream()
                        .allMatch(each -> fits(each) && each.restoredFrom().equals(takenMillis));
        if (!canResume) {
            throw new SettingException("Redis at " + String.join(", ", redis.deployments())
                    + " already holds a store named " + shards.settings().name() + ": --overwrite replaces it");
        }
        Set<Integer> wanted = shards.all().stream().collect(Collectors.toSet());
        found.forEach(each -> wanted.remove(each.shard()));
        return wanted;
    }

    private boolean fits(ShardProbe probe) {
        return shards.matches(probe.layout())
                && probe.servers().equals(String.valueOf(shards.deployments()))
                && probe.deployment() == shards.deploymentOf(probe.shard());
    }

    /** Removes what an overwritten store has under another layout or placement, which no new shard would replace. */
    public void removeMismatchedShards() {
        Layout widest = shards.probe(shards.all(), shards.deployments()).stream()
                .map(probe -> Layout.parse(probe.layout()))
                .reduce(shards.layout(), (a, b) -> a.shards() >= b.shards() ? a : b);
        Shards old = new Shards(shards.location(), shards.settings(), widest);
        // Backwards, so that an interruption leaves the low shards, by which the others are found.
        List<Integer> backwards = IntStream.iterate(widest.shards() - 1, shard -> shard >= 0, shard -> shard - 1)
                .boxed()
                .toList();
        old.probe(backwards, old.deployments()).forEach(probe -> FormatMigration.dropUnlistedKeys(old, probe));
        List<ShardProbe> mismatched = old.probe(backwards, old.deployments()).stream()
                .filter(probe -> !fits(probe))
                .toList();
        redis.run(mismatched.stream()
                .map(probe -> RemoveShardScript.call(
                        old,
                        probe.shard(),
                        probe.deployment(),
                        false,
                        Map.of("layout", probe.layout(), "servers", probe.servers())))
                .toList());
    }

    public void install(int shard, ShardDump dump) {
        List<ScriptCall> stages = new ArrayList<>();
        List<String> written = new ArrayList<>();

        List<byte[]> moves = Resp.arguments(overwrite ? "overwrite" : "create");
        for (Map.Entry<String, List<byte[]>> key : dump.keysWith(Map.of(
                "layout",
                Layout.inFormat(dump.format(), shards.layoutText()),
                "servers",
                String.valueOf(shards.deployments()),
                "restored",
                takenMillis,
                "backedUp",
                takenMillis))) {
            String name = key.getKey();
            String staged = KeyNames.staged(run, name);
            List<byte[]> items = key.getValue();
            for (int from = 0; from < items.size(); from += ITEMS_PER_CALL) {
                List<byte[]> arguments = Resp.arguments(name, from, STAGED_TTL.toSeconds());
                arguments.addAll(items.subList(from, Math.min(items.size(), from + ITEMS_PER_CALL)));
                stages.add(shards.call(shard, STAGE_KEY, List.of(staged), () -> arguments));
            }
            written.addAll(List.of(staged, name));
            moves.addAll(Resp.arguments(staged, name, KeyNames.isHash(name) ? items.size() / 2 : items.size()));
        }
        shards.run(stages);
        switch (Resp.text(shards.run(shards.call(shard, INSTALL_SHARD, written, () -> moves)))) {
            case "installed" -> {}

            case "exists" ->
                throw new TallyException("A worker or another restore made shard " + shard
                        + " meanwhile: run the restore again with --overwrite");
            default ->
                throw new UnavailableException(
                        "Redis lost part of shard " + shard + " while it was being written: run the restore again");
        }
    }

    /** Fails if a server has meanwhile lost a shard, or a worker has put one of another layout beside them. */
    public void checkWhole() {
        long whole = shards.probe(shards.all(), shards.deployments()).stream()
                .filter(probe -> fits(probe) && probe.restoredFrom().equals(takenMillis))
                .count();
        if (whole < shards.layout().shards()) {
            throw new UnavailableException((shards.layout().shards() - whole)
                    + " shards were removed again during the restore: stop the workers, and run it with --overwrite");
        }
    }
}
