package dev.tally.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.ingest.log.RejectedAt;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32;

/** Counts the log by the stated rules, one record at a time, with none of the pipeline's code. */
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
                for (String entity : record.entities()) {
                    if (shardOf(entity) == shard) {
                        into.merge(counter(entity, event, period.applyAsInt(record)), record.count(), Long::sum);
                    }
                }
            }
        }
        into.values().removeIf(count -> count == 0);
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
