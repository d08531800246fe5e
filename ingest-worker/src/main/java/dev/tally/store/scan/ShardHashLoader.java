package dev.tally.store.scan;

import dev.tally.event.Series;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.HashScanner.Hash;
import dev.tally.store.write.IncrementEncoder;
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
    /** No UTF-8 text begins with this byte. */
    private static final byte NAMES_MARK = (byte) 255;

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
        return scanner.walk(hashes, this::take);
    }

    private boolean take(Hash hash, List<?> page) {
        ScannedShard counts = Objects.requireNonNull(byShard.get(hash.shard()));
        if (KeyNames.isLive(hash.name())) {
            takeLive(counts, page);
        } else {
            takeSealed(counts, counts.indexOf(hash.name()), page);
        }
        if (byShard.size() == 1 && bytes() > maxBytes) {
            counts.dropCounts();
        }
        return bytes() <= maxBytes;
    }

    private void takeLive(ScannedShard counts, List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            String field = Resp.text(page.get(i));
            int seriesEnd = field.indexOf(IncrementEncoder.BEFORE_ENTITY);
            String entity = field.substring(seriesEnd + 1);
            if (seriesEnd > 0 && isWanted(entity) && selected.get(field.substring(0, seriesEnd))) {
                counts.addLive(entity);
            }
        }
    }

    private void takeSealed(ScannedShard counts, int month, List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            byte[] field = Resp.bytes(page.get(i));
            if (field.length > 0 && field[0] == NAMES_MARK) {
                counts.addNames(month, Resp.text(page.get(i + 1)));
                continue;
            }
            String entity = Resp.text(field);
            if (isWanted(entity)) {
                counts.addSealed(entity, month, Resp.bytes(page.get(i + 1)));
            }
        }
    }

    /** The empty id holds the shard's totals. */
    private boolean isWanted(String entity) {
        return !entity.isEmpty() && wanted.test(entity);
    }

    long bytes() {
        return byShard.values().stream().mapToLong(ScannedShard::bytes).sum();
    }
}
