package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.HllRegisters;
import dev.tally.event.Partition;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.it.Visitors.Subject;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32;

/** Counts the log by the stated rules, one record at a time, with none of the pipeline's code but the visitors' hash. */
final class Oracle {
    /** What a shard's meta hash says of one partition. */
    record Claim(long offset, NavigableMap<Long, SimMapping> mappings, String refused) {
        static Claim of(Map<String, String> meta, Partition partition) {
            NavigableMap<Long, SimMapping> mappings = new TreeMap<>();
            for (String word : meta.getOrDefault("history:" + partition, "").split(" ", -1)) {
                String[] span = word.split("=", -1);
                if (span.length == 2) {
                    mappings.put(Long.parseLong(span[0]), SimMapping.withId(span[1]));
                }
            }
            String position = meta.getOrDefault("position:" + partition, "0");
            return new Claim(
                    Long.parseLong(position.split(" ", -1)[0]),
                    mappings,
                    meta.getOrDefault("refused:" + partition, ""));
        }

        /** What the record counts as if it lies at this offset. Null if it is rejected there. */
        String eventOf(SimRecord record, long recordOffset) {
            boolean listed = false;
            boolean shared = false;
            boolean read = false;
            for (String run : refused.split(" ", -1)) {
                String[] parts = run.split(":", -1);
                if (record.schema() != null && parts.length > 2 && Long.parseLong(parts[1]) <= recordOffset) {
                    boolean within = recordOffset <= Long.parseLong(parts[2]);
                    listed |= within && parts[0].equals(record.schema());
                    shared |= within && parts[0].equals("?");
                    read |= parts[0].equals("+" + record.schema());
                }
            }
            return listed || (shared && !read) ? null : at(recordOffset).eventOf(record);
        }

        SimMapping at(long recordOffset) {
            assertThat(mappings).as("the mappings of a shard that has counted").isNotEmpty();
            return (mappings.floorKey(recordOffset) == null ? mappings.firstEntry() : mappings.floorEntry(recordOffset))
                    .getValue();
        }
    }

    private final SimLog log;
    private final int shards;
    private final ToIntFunction<SimRecord> period;

    Oracle(SimLog log, int shards, ToIntFunction<SimRecord> period) {
        this.period = period;
        this.log = log;
        this.shards = shards;
    }

    int shardOf(String entity) {
        CRC32 crc = new CRC32();
        crc.update(entity.getBytes(StandardCharsets.UTF_8));
        return (int) (crc.getValue() % shards);
    }

    static String counter(String entity, String event, int period) {
        return entity + "/" + event + "/" + period;
    }

    /**
     * Adds the shard's share of a partition's records, from an offset up to its claim.
     *
     * @param authority the shard's meta hash, which says how a copy's original was judged
     */
    void count(
            int shard,
            Partition partition,
            long from,
            Claim claim,
            Map<String, String> authority,
            Map<String, Long> into) {
        forEachCounted(partition, from, claim, authority, (record, mapping) -> {
            for (String entity : record.entities()) {
                if (shardOf(entity) == shard) {
                    into.merge(
                            counter(entity, mapping.eventOf(record), period.applyAsInt(record)),
                            record.count(),
                            Long::sum);
                }
            }
        });
        into.values().removeIf(count -> count == 0);
    }

    /** The counts of each value of the breakdown, and under no value their sums, that a shard with this meta hash must hold. */
    Map<String, Long> breakdown(int shard, Map<String, String> meta) {
        Map<String, Long> counts = new TreeMap<>();
        for (Partition partition : log.partitions()) {
            forEachCounted(partition, 0, Claim.of(meta, partition), meta, (record, mapping) -> {
                for (String entity : record.entities()) {
                    if (mapping == SimMapping.SECOND && shardOf(entity) == shard) {
                        for (String value : List.of(record.visitor(), "")) {
                            counts.merge(
                                    counter(entity, mapping.eventOf(record) + "=" + value, record.day()),
                                    record.count(),
                                    Long::sum);
                        }
                    }
                }
            });
        }
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    /** The ranks, by register, of the sketches that a shard with this meta hash must hold. */
    Map<Subject, SortedMap<Integer, Integer>> sketches(int shard, Map<String, String> meta) {
        Map<Subject, SortedMap<Integer, Integer>> sketches = new HashMap<>();
        for (Partition partition : log.partitions()) {
            forEachCounted(partition, 0, Claim.of(meta, partition), meta, (record, mapping) -> {
                if (record.count() <= 0) {
                    return;
                }
                byte[] visitor = record.visitor().getBytes(StandardCharsets.UTF_8);
                int mark = new HllRegisters().of(visitor, 0, visitor.length);
                String day = LocalDate.ofEpochDay(record.day()).toString();
                Map<String, String> periods = new HashMap<>();
                record.entities().stream()
                        .filter(entity -> shardOf(entity) == shard)
                        .forEach(entity ->
                                periods.put(entity, mapping.keepsVisitorsByDay() ? day : day.substring(0, 7)));
                if (mark / 64 * shards / 16_384 == shard) {
                    periods.put("", day);
                }
                periods.forEach((entity, period) -> sketches.computeIfAbsent(
                                new Subject("entity", entity, mapping.eventOf(record), period),
                                unused -> new TreeMap<>())
                        .merge(mark / 64, mark % 64, Math::max));
            });
        }
        return sketches;
    }

    private void forEachCounted(
            Partition partition,
            long from,
            Claim claim,
            Map<String, String> authority,
            BiConsumer<SimRecord, SimMapping> action) {
        Map<String, Long> lastSeen = new HashMap<>();
        for (long offset = log.start(partition); offset < claim.offset(); offset++) {
            SimRecord record = log.at(partition, offset);
            String event = record == null ? null : claim.eventOf(record, offset);
            if (event == null || isCountedAtOrigin(record, authority)) {
                continue;
            }
            Long seen = record.id() == null ? null : lastSeen.put(record.id(), offset);
            if (offset >= from
                    && (seen == null || offset - seen > claim.at(offset).duplicateWindow())) {
                action.accept(record, claim.at(offset));
            }
        }
    }

    boolean isCountedAtOrigin(SimRecord copy, Map<String, String> authority) {
        for (RejectedAt place : copy.earlierRejections()) {
            Claim origin = Claim.of(authority, place.partition());
            if (origin.offset() <= place.offset()) {
                // The copy was passed before its original was, so it can only have been rejected.
                return true;
            }
            if (origin.eventOf(copy, place.offset()) != null) {
                return true;
            }
        }
        return false;
    }
}
