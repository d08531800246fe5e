package dev.tally.backup;

import dev.tally.archive.ArchivedTables;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.TableSource;
import dev.tally.store.dump.ShardCopier;
import dev.tally.store.dump.ShardDump;
import dev.tally.store.shard.LastBackup;
import dev.tally.store.shard.Shards;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes one backup, a shard at a time, and prunes older ones. */
public final class Backup {
    private static final Logger LOG = LoggerFactory.getLogger(Backup.class);
    /** A younger data file without a manifest may belong to a backup that is still running. */
    private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

    /**
     * What the user chose.
     *
     * @param keep how many backups remain, this one included
     * @param evenIfBehind whether to back up a store that has counted less than its newest backup
     */
    public record Options(int keep, boolean evenIfBehind) {}

    public record Outcome(String id, long bytes, int pruned) {}

    private final Shards shards;
    private final BackupRepository repository;
    private final List<Manifest.Part> parts = new ArrayList<>();
    private final Map<String, Manifest.Offset> offsets = new TreeMap<>();
    private final Set<String> mappings = new HashSet<>();
    private int format;
    private int holes;
    private long missedUntil;

    private Backup(Shards shards, BackupRepository repository) {
        this.shards = shards;
        this.repository = repository;
    }

    public static Outcome make(
            Shards shards, BackupRepository repository, Options options, TableSource tables, Instant now) {
        List<String> older = repository.ids();
        // A clock that went back must not make the new backup pass for the oldest.
        Instant taken =
                older.stream().map(id -> BackupIds.time(id).plusMillis(1)).reduce(now, (a, b) -> a.isAfter(b) ? a : b);
        String id = BackupIds.of(taken);
        Backup backup = new Backup(shards, repository);
        repository.place().write(repository.dataFile(id), out -> {
            backup.copyShards(out);
            if (!options.evenIfBehind() && !older.isEmpty()) {
                backup.refuseIfBehind(older.get(older.size() - 1));
            }
        });
        new ArchivedTables(repository.place()).addMissing(Mapping.tableDigests(backup.mappings), tables);
        repository.place().write(repository.manifestFile(id), backup.manifest()::write);
        try {
            LastBackup.record(shards, now);
        } catch (UnavailableException e) {
            LOG.warn("The backup is whole, but its time could not be recorded in the store: {}", e.getMessage());
        }
        long bytes = backup.parts.stream().mapToLong(Manifest.Part::bytes).sum();
        return new Outcome(id, bytes, backup.prune(older, options.keep() - 1, now));
    }

    private void copyShards(OutputStream out) throws IOException {
        for (int shard = 0; shard < shards.layout().shards(); shard++) {
            ShardDump dump = ShardCopier.copy(shards, shard);
            byte[] bytes = dump.encode();
            out.write(bytes);
            parts.add(Manifest.Part.of(shard, bytes));
            format = Math.max(format, dump.format());
            holes += dump.holes();
            mappings.addAll(dump.mappings());
            missedUntil = Math.max(missedUntil, dump.missedUntil());
            mergeOffsets(dump, shard == 0);
        }
    }

    private void mergeOffsets(ShardDump dump, boolean first) {
        Map<String, Manifest.Offset> own = new TreeMap<>();
        dump.positions()
                .forEach((partition, position) -> own.put(
                        partition.toString(),
                        new Manifest.Offset(position.history().topicIds().get(0), position.offset())));
        if (first) {
            offsets.putAll(own);
        }
        offsets.keySet().retainAll(own.keySet());
        own.forEach((partition, offset) ->
                offsets.computeIfPresent(partition, (same, low) -> low.offset() <= offset.offset() ? low : offset));
    }

    private Manifest manifest() {
        return new Manifest(format, offsets, holes, missedUntil, Mapping.tableDigests(mappings), parts);
    }

    /** Workers make an emptied Redis into an empty store, whose copy must not become the one to restore. */
    private void refuseIfBehind(String newest) {
        repository.manifest(newest).flatMap(manifest()::behind).ifPresent(partition -> {
            throw new TallyException("The store has counted less of " + partition + " than its backup " + newest
                    + ", so none was made: restore that, let the workers catch up, or pass --even-if-behind");
        });
    }

    private int prune(List<String> older, int keep, Instant now) {
        List<String> expired = new ArrayList<>(older.subList(0, Math.max(0, older.size() - keep)));
        if (!expired.isEmpty()) {
            for (String id : repository.lastBeforeEachLoss()) {
                if (expired.remove(id)) {
                    LOG.info("Keeping the backup {}, the last from before a loss", id);
                }
            }
        }
        expired.forEach(repository::delete);
        List<String> finished = repository.ids();
        repository.startedIds().stream()
                .filter(id -> !finished.contains(id) && BackupIds.time(id).isBefore(now.minus(ABANDONED_AFTER)))
                .forEach(repository::delete);
        return expired.size();
    }
}
