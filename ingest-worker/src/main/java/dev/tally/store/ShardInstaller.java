package dev.tally.store;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a backup's shards. Each is built under other names and swapped in by one step, so none is ever seen in part. */
public final class ShardInstaller {
    /** Even, so that a field stays with its value. */
    private static final int STEP_ITEMS = 4_000;
    /** How long the half-built shard of a cut restore takes up memory. */
    private static final Duration STAGED_LIFE = Duration.ofHours(1);

    private final ScriptRunner redis;
    private final Shards shards;
    private final String takenMillis;
    private final boolean overwrite;
    private final String run = UUID.randomUUID().toString();

    /** Any of the backup's shards will do as the sample. Refuses settings that contradict its layout. */
    public ShardInstaller(
            ScriptRunner redis, StoreSettings settings, ShardImage sample, Instant taken, boolean overwrite) {
        sample.layout().check(settings);
        this.redis = redis;
        this.overwrite = overwrite;
        shards = new Shards(redis, settings, sample.layout());
        takenMillis = String.valueOf(taken.toEpochMilli());
    }

    /**
     * The shards to write: all, or those that a cut restore of this backup did not reach. Writes nothing.
     *
     * @throws SettingException if there is a store in the way
     */
    public Set<Integer> wanted() {
        shards.checkEviction();
        List<Shards.Sighting> seen = overwrite ? List.of() : shards.look(shards.all(), shards.places());
        boolean wasCut = seen.size() < shards.layout().shards()
                && seen.stream()
                        .allMatch(each -> fits(each) && each.restoredFrom().equals(takenMillis));
        if (!wasCut) {
            throw new SettingException("Redis at " + String.join(", ", redis.places()) + " already holds a store named "
                    + shards.settings().name() + ": --overwrite replaces it");
        }
        Set<Integer> wanted = shards.all().stream().collect(Collectors.toSet());
        seen.forEach(each -> wanted.remove(each.shard()));
        return wanted;
    }

    private boolean fits(Shards.Sighting seen) {
        return shards.matches(seen.layout())
                && seen.servers().equals(String.valueOf(shards.places()))
                && seen.place() == shards.placeOf(seen.shard());
    }

    /** Removes what an overwritten store has under another layout or placement, which no new shard would replace. */
    public void removeMisfits() {
        Layout widest = shards.look(shards.all(), shards.places()).stream()
                .map(seen -> Layout.parse(seen.layout()))
                .reduce(shards.layout(), (a, b) -> a.shards() >= b.shards() ? a : b);
        Shards old = new Shards(redis, shards.settings(), widest);
        // Backwards, so that a cut leaves the low shards, by which the others are found.
        List<Integer> backwards = IntStream.iterate(widest.shards() - 1, shard -> shard >= 0, shard -> shard - 1)
                .boxed()
                .toList();
        List<ScriptCall> wipes = old.look(backwards, old.places()).stream()
                .filter(seen -> !fits(seen))
                .map(seen -> new ScriptCall(
                        seen.place(),
                        Scripts.WIPE,
                        List.of(old.key(seen.shard(), Keys.META)),
                        () -> Repairs.wipeArguments(false, Map.of("layout", seen.layout(), "servers", seen.servers()))))
                .toList();
        List<Object> replies = redis.run(wipes);
        for (int i = 0; i < wipes.size(); i++) {
            if (Wire.number(replies.get(i)) > 0) {
                ScriptCall wipe = wipes.get(i);
                SketchUpkeep.sweep(
                        old, new ScriptCall(wipe.place(), Scripts.SWEEP, wipe.keys(), List::of), () -> false);
            }
        }
    }

    public void install(int shard, ShardImage image) {
        List<ScriptCall> stages = new ArrayList<>();
        List<String> written = new ArrayList<>();
        SketchStager sketches = new SketchStager(shards, shard, image.indexes(), STAGED_LIFE);
        List<byte[]> moves = Wire.arguments(overwrite ? "overwrite" : "create", sketches.dueSecond());
        for (Map.Entry<String, List<byte[]>> key : image.keysWith(
                Map.of(
                        "layout",
                        Layout.inFormat(image.format(), shards.layoutText()),
                        "servers",
                        String.valueOf(shards.places()),
                        "restored",
                        takenMillis,
                        "backedUp",
                        takenMillis),
                sketches::newName)) {
            String name = key.getKey();
            String staged = Keys.staged(run, name);
            List<byte[]> items = key.getValue();
            if (Keys.isIndex(name)) {
                sketches.stage(name, items, stages);
                moves.addAll(Wire.arguments(name, name, items.size() / 2));
                continue;
            }
            for (int from = 0; from < items.size(); from += STEP_ITEMS) {
                List<byte[]> arguments = Wire.arguments(name, from, STAGED_LIFE.toSeconds());
                arguments.addAll(items.subList(from, Math.min(items.size(), from + STEP_ITEMS)));
                stages.add(shards.call(shard, Scripts.STAGE, List.of(staged), () -> arguments));
            }
            written.addAll(List.of(staged, name));
            moves.addAll(Wire.arguments(staged, name, Keys.isHash(name) ? items.size() / 2 : items.size()));
        }
        shards.run(stages);
        switch (Wire.text(shards.run(shards.call(shard, Scripts.INSTALL, written, () -> moves)))) {
            case "installed" -> {}
            case "unswept" -> SketchUpkeep.sweep(shards, shards.call(shard, Scripts.SWEEP, List.of()), () -> false);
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
        long whole = shards.look(shards.all(), shards.places()).stream()
                .filter(seen -> fits(seen) && seen.restoredFrom().equals(takenMillis))
                .count();
        if (whole < shards.layout().shards()) {
            throw new UnavailableException((shards.layout().shards() - whole)
                    + " shards were removed again during the restore: stop the workers, and run it with --overwrite");
        }
    }
}
