package dev.tally.store;

import dev.tally.event.Series;
import dev.tally.store.CounterSource.Selection;
import dev.tally.store.HashWalk.Hash;
import dev.tally.support.Memo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;

/** Walks the hashes of some shards into memory, up to a limit. */
final class Gathering {
    /** No UTF-8 text begins with this byte. */
    private static final byte NAMES_MARK = (byte) 255;

    private static final int MAX_KNOWN_SERIES = 1_000;

    private final HashWalk walk;
    private final Predicate<String> wanted;
    private final long maxBytes;
    private final Map<Integer, ShardCounts> byShard = new LinkedHashMap<>();
    private final Memo<String, Boolean> selected;

    Gathering(HashWalk walk, Selection selection, Predicate<String> wanted, long maxBytes, List<ShardCounts> shards) {
        this.walk = walk;
        this.selected = new Memo<>(series -> selection.includes(Series.parse(series)), MAX_KNOWN_SERIES);
        this.wanted = wanted;
        this.maxBytes = maxBytes;
        shards.forEach(counts -> byShard.put(counts.shard, counts));
    }

    /** Walks the hashes that the function names for each shard. False if what they hold does not fit. */
    boolean walk(Function<ShardCounts, Iterable<String>> names) {
        List<Hash> hashes = new ArrayList<>();
        byShard.forEach((shard, counts) -> names.apply(counts).forEach(name -> hashes.add(new Hash(shard, name))));
        return walk.walk(hashes, this::take);
    }

    private boolean take(Hash hash, List<?> page) {
        ShardCounts counts = Objects.requireNonNull(byShard.get(hash.shard()));
        if (Keys.isLive(hash.name())) {
            takeLive(counts, page);
        } else {
            takeSealed(counts, counts.indexOf(hash.name()), page);
        }
        if (byShard.size() == 1 && bytes() > maxBytes) {
            counts.dropCounts();
        }
        return bytes() <= maxBytes;
    }

    private void takeLive(ShardCounts counts, List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            String field = Wire.text(page.get(i));
            int seriesEnd = field.indexOf(GroupWriter.BEFORE_ENTITY);
            String entity = field.substring(seriesEnd + 1);
            if (seriesEnd > 0 && isWanted(entity) && selected.get(field.substring(0, seriesEnd))) {
                counts.addLive(entity);
            }
        }
    }

    private void takeSealed(ShardCounts counts, int month, List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            byte[] field = Wire.bytes(page.get(i));
            if (field.length > 0 && field[0] == NAMES_MARK) {
                counts.addNames(month, Wire.text(page.get(i + 1)));
                continue;
            }
            String entity = Wire.text(field);
            if (isWanted(entity)) {
                counts.addSealed(entity, month, Wire.bytes(page.get(i + 1)));
            }
        }
    }

    /** The empty id holds the shard's totals. */
    private boolean isWanted(String entity) {
        return !entity.isEmpty() && wanted.test(entity);
    }

    long bytes() {
        return byShard.values().stream().mapToLong(ShardCounts::bytes).sum();
    }
}
