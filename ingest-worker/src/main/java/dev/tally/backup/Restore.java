package dev.tally.backup;

import dev.tally.archive.ArchivedTables;
import dev.tally.fault.TallyException;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.dump.ShardDump;
import dev.tally.store.dump.ShardInstaller;
import dev.tally.store.format.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;

/** Puts one backup's shards into Redis, once all of them have passed their checksums. */
public final class Restore {
    private final BackupRepository repository;
    private final String id;
    private final Manifest manifest;

    public Restore(BackupRepository repository, String id) {
        this.repository = repository;
        this.id = id;
        manifest = repository.manifest(id).orElseThrow(() -> damaged(repository, id, "its manifest cannot be read"));
    }

    /** Returns how many shards it wrote. */
    public int into(ScriptRunner redis, StoreSettings settings, boolean overwrite) {
        ShardInstaller installer = new ShardInstaller(redis, settings, check(), BackupIds.time(id), overwrite);
        Set<Integer> wanted = installer.shardsToInstall();
        if (overwrite) {
            installer.removeMismatchedShards();
        }
        forEachShard((bytes, shard) -> {
            if (wanted.contains(shard)) {
                installer.install(shard, ShardDump.decode(bytes));
            }
        });
        installer.checkWhole();
        return wanted.size();
    }

    /** Checks the backup's lookup tables, and returns their digests. */
    public List<String> checkTables() {
        for (String digest : manifest.tables()) {
            if (new ArchivedTables(repository.place()).find(digest).isEmpty()) {
                throw damaged(repository, id, "it lacks the lookup table " + digest);
            }
        }
        return manifest.tables();
    }

    /** Reads the whole backup, and returns its first shard. */
    public ShardDump check() {
        byte[][] first = {{}};
        forEachShard((bytes, shard) -> first[0] = shard == 0 ? bytes : first[0]);
        ShardDump sample = ShardDump.decode(first[0]);
        if (sample.layout().shards() != manifest.shards().size()) {
            throw damaged(
                    repository,
                    id,
                    "its manifest lists " + manifest.shards().size() + " of "
                            + sample.layout().shards() + " shards");
        }
        return sample;
    }

    private void forEachShard(ObjIntConsumer<byte[]> taker) {
        try (InputStream in = repository.place().read(repository.dataFile(id))) {
            for (int shard = 0; shard < manifest.shards().size(); shard++) {
                Manifest.Part part = manifest.shards().get(shard);
                byte[] bytes = in.readNBytes(Math.max(0, part.bytes()));
                if (!Manifest.Part.of(shard, bytes).equals(part)) {
                    throw damaged(
                            repository,
                            id,
                            "shard " + shard + (bytes.length < part.bytes() ? " is cut short" : " fails its checksum"));
                }
                taker.accept(bytes, shard);
            }
            if (in.read() >= 0) {
                throw damaged(repository, id, "it goes on after its last shard");
            }
        } catch (IOException e) {
            throw repository.unreadable(id, e);
        }
    }

    private static TallyException damaged(BackupRepository repository, String id, String fault) {
        return new TallyException("The backup " + id + " in " + repository.place() + " is damaged: " + fault
                + repository.ids().stream()
                        .filter(other -> other.compareTo(id) < 0)
                        .reduce((older, newer) -> newer)
                        .map(previous -> "; --id " + previous + " takes the one before")
                        .orElse(""));
    }
}
