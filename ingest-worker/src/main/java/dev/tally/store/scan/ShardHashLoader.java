package dev.tally.store.scan;

import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.KeyNames;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.HashScanner.Hash;
import dev.tally.support.BoundedCache;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;

/** Walks the hashes of some shards into memory, up to a limit. */
final class ShardHashLoader {
    private static final int MAX_KNOWN_SERIES = 1_000;

    private final HashScanner scanner;
    private final Predicate<String> wanted;
    private final long maxBytes;
    private final Map<Integer, ScannedShard> byShard = new LinkedHashMap<>();
    private final BoundedCache<String, Boolean> selected;

    ShardHashLoader(
            HashScanner scanner,
            Selection selection,
            Predicate<String> wanted,
            long maxBytes,
            List<ScannedShard> shards) {
        this.scanner = scanner;
        this.selected = new BoundedCache<>(series -> selection.includes(Series.parse(series)), MAX_KNOWN_SERIES);
        this.wanted = wanted;
        this.maxBytes = maxBytes;
        shards.forEach(counts -> byShard.put(counts.shard, counts));
    }

    /** Walks the hashes that the function names for each shard. False if what they hold does not fit. */
    boolean walk(Function<ScannedShard, Iterable<String>> names) {
        List<Hash> hashes = new ArrayList<>();
        byShard.forEach((shard, counts) -> names.apply(counts).forEach(name -> hashes.add(new Hash(shard, name))));
        return scanner.walk(hashes, this::load);
    }

    private boolean load(Hash hash, List<?> page) {
        ScannedShard counts = Objects.requireNonNull(byShard.get(hash.shard()));
        if (KeyNames.isLive(KeyNames.baseName(hash.name()))) {
            loadLive(counts, page);
        } else {
            loadSealed(counts, counts.indexOf(hash.name()), page);
        }
        if (byShard.size() == 1 && bytes() > maxBytes) {
            counts.dropCounts();
        }
        return bytes() <= maxBytes;
    }

    private void loadLive(ScannedShard counts, List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            CounterField counter = CounterField.parse(Resp.bytes(page.get(i)));
            if (counter != null && isWanted(counter.owner().entity()) && selected.get(counter.series())) {
                counts.addLive(counter.owner().entity());
            }
        }
    }

    private void loadSealed(ScannedShard counts, int month, List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            byte[] field = Resp.bytes(page.get(i));
            if (HashFields.isSeriesNames(field)) {
                counts.addNames(month, Resp.text(page.get(i + 1)));
                continue;
            }
            String entity = Owner.parse(field, 0).entity();
            if (isWanted(entity)) {
                counts.addSealed(entity, month, Resp.bytes(page.get(i + 1)));
            }
        }
    }

    private boolean isWanted(String entity) {
        return !entity.equals(HashFields.TOTAL) && wanted.test(entity);
    }

    long bytes() {
        return byShard.values().stream().mapToLong(ScannedShard::bytes).sum();
    }
}
