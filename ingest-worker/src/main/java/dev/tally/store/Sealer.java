package dev.tally.store;

import dev.tally.event.Periods;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** Moves live counts into packed months, in small steps that change no sum. Safe beside flushes and other sealers. */
public final class Sealer {
    /** Keeps a step to a few milliseconds of Redis. */
    private static final int STEP_FIELDS = 1_000;
    /** Bounds the sealer's memory; what is left over waits for the next pass. */
    private static final int GATHERED_FIELDS = 60_000;
    /** What a live key costs in memory and in every read, in fields. */
    private static final int KEY_WEIGHT = 32;

    private record LiveField(String key, int period, String field, String value, String series, long count) {}

    private final Shards shards;
    private final Periods periods;

    public Sealer(Shards shards) {
        this.shards = shards;
        periods = shards.layout().periods();
    }

    /** The periods that the shard holds live, ascending. */
    public List<Integer> livePeriods(Contents contents) {
        return contents.sizes().keySet().stream()
                .filter(Keys::isLive)
                .map(name -> Keys.periodOf(periods, name))
                .sorted(Comparator.naturalOrder())
                .toList();
    }

    /** About how many live fields the shard holds in the chosen periods. */
    public long backlog(Contents contents, IntPredicate chosen) {
        return livePeriods(contents).stream()
                .filter(chosen::test)
                .mapToLong(period -> KEY_WEIGHT + contents.sizes().getOrDefault(Keys.live(periods, period), 0L))
                .sum();
    }

    /** Seals the chosen periods of a shard and returns how many fields moved. Those that change meanwhile stay live. */
    public long seal(Contents contents, IntPredicate chosen) {
        Map<YearMonth, List<Integer>> byMonth = new TreeMap<>();
        livePeriods(contents).stream()
                .filter(chosen::test)
                .forEach(period -> byMonth.computeIfAbsent(periods.month(period), unused -> new ArrayList<>())
                        .add(period));
        long moved = 0;
        for (Map.Entry<YearMonth, List<Integer>> month : byMonth.entrySet()) {
            moved += sealMonth(contents.shard(), month.getKey(), gather(contents.shard(), month.getValue()));
        }
        return moved;
    }

    // By entity, so that each packed month is rewritten once for all its days and events.
    private Map<String, List<LiveField>> gather(int shard, List<Integer> livePeriods) {
        List<HashWalk.Hash> hashes = livePeriods.stream()
                .map(period -> new HashWalk.Hash(shard, Keys.live(periods, period)))
                .toList();
        Map<String, List<LiveField>> byEntity = new LinkedHashMap<>();
        // A walk may give a field twice, and it must be packed once.
        Set<Map.Entry<String, String>> seen = new HashSet<>();
        new HashWalk(shards).walk(hashes, (hash, page) -> {
            int period = Keys.periodOf(periods, hash.name());
            for (int i = 0; i < page.size(); i += 2) {
                String field = Wire.text(page.get(i));
                if (seen.add(Map.entry(hash.name(), field))) {
                    collect(hash.name(), period, field, Wire.text(page.get(i + 1)), byEntity);
                }
            }
            return seen.size() < GATHERED_FIELDS;
        });
        return byEntity;
    }

    private static void collect(
            String key, int period, String field, String value, Map<String, List<LiveField>> byEntity) {
        int seriesEnd = field.indexOf(GroupWriter.BEFORE_ENTITY);
        try {
            if (seriesEnd > 0) {
                long count = Long.parseLong(value);
                byEntity.computeIfAbsent(field.substring(seriesEnd + 1), unused -> new ArrayList<>())
                        .add(new LiveField(key, period, field, value, field.substring(0, seriesEnd), count));
            }
        } catch (NumberFormatException foreign) {
            // Not a count, so not ours to move. A read of that counter reports it.
        }
    }

    private long sealMonth(int shard, YearMonth month, Map<String, List<LiveField>> byEntity) {
        long moved = 0;
        Map<String, List<LiveField>> step = new LinkedHashMap<>();
        int size = 0;
        for (Map.Entry<String, List<LiveField>> entity : byEntity.entrySet()) {
            for (LiveField field : entity.getValue()) {
                step.computeIfAbsent(entity.getKey(), unused -> new ArrayList<>())
                        .add(field);
                if (++size == STEP_FIELDS) {
                    moved += sealStep(shard, month, step) ? size : 0;
                    step.clear();
                    size = 0;
                }
            }
        }
        return moved + (size > 0 && sealStep(shard, month, step) ? size : 0);
    }

    private boolean sealStep(int shard, YearMonth month, Map<String, List<LiveField>> byEntity) {
        String sealed = Keys.sealed(month);
        List<byte[]> entities = byEntity.keySet().stream().map(Wire::utf8).toList();
        HeldMonth held = HeldMonth.parse(shards.run(HeldMonth.fetch(shards, shard, sealed, entities, Long.MAX_VALUE)));
        String oldNames = held.names();
        SeriesNames names = new SeriesNames(oldNames);
        int firstPeriod = periods.first(month.atDay(1));
        List<byte[]> before = new ArrayList<>();
        List<byte[]> after = new ArrayList<>();
        Map<String, List<LiveField>> byKey = new HashMap<>();
        for (List<LiveField> fields : byEntity.values()) {
            byte[] packed = held.packed(before.size());
            PackedMonth counts = new PackedMonth();
            PackedMonth.unpack(packed, names, counts::add);
            for (LiveField field : fields) {
                counts.add(field.series(), field.period() - firstPeriod, field.count());
                byKey.computeIfAbsent(field.key(), unused -> new ArrayList<>()).add(field);
            }
            before.add(packed);
            after.add(counts.pack(names));
        }

        List<byte[]> arguments = Wire.arguments(shards.layoutText(), sealed, oldNames, names.text(), entities.size());
        arguments.addAll(entities);
        arguments.addAll(before);
        arguments.addAll(after);
        List<String> written = new ArrayList<>(List.of(sealed));
        byKey.forEach((key, fields) -> {
            written.add(key);
            written.add(Keys.rareOf(key));
            arguments.addAll(Wire.arguments(key, fields.size()));
            fields.forEach(field -> arguments.add(Wire.utf8(field.field())));
            fields.forEach(field -> arguments.add(Wire.utf8(field.value())));
        });
        return Wire.number(shards.run(shards.call(shard, Scripts.SEAL, written, () -> arguments))) == 1;
    }
}
