package dev.tally.store.format;

import dev.tally.event.Partition;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a shard stores its leases. {@code leases.lua} reads the same fields. */
public final class LeaseFields {
    /** A partition's next offset, the leader epoch of the record before it, and its own fresh time or 0. */
    public record Offset(long offset, int epoch, long freshMillis) {}

    private static final String LEASES = "leases";
    private static final String TIME = "lease:";

    private LeaseFields() {}

    public static String sequence(String id) {
        return "sequence:" + id;
    }

    public static String offsets(String id) {
        return "offsets:" + id;
    }

    /** The field of the hash {@code fresh} that stands for all the lease's partitions. */
    public static String time(String id) {
        return TIME + id;
    }

    /** Both lists are in the order in which the lease names its partitions. That of the times may be empty. */
    public static String offsetsText(List<Position> positions, List<@Nullable Instant> times) {
        StringBuilder text = new StringBuilder(12 * positions.size());
        for (int i = 0; i < positions.size(); i++) {
            text.append(i == 0 ? "" : " ")
                    .append(positions.get(i).offset())
                    .append(':')
                    .append(positions.get(i).epoch());
            Instant time = times.isEmpty() ? null : times.get(i);
            if (time != null) {
                text.append(':').append(time.toEpochMilli());
            }
        }
        return text.toString();
    }

    /** The offsets that supersede those in the {@code position} fields. */
    public static Map<Partition, Offset> leasedOffsets(Map<String, String> meta) {
        Map<Partition, Offset> leased = new HashMap<>();
        for (String[] lease : leases(meta)) {
            String text = meta.get(offsets(lease[0]));
            String[] entries = text == null ? new String[0] : text.split(" ", -1);
            for (int i = 0; i < entries.length; i++) {
                String[] numbers = entries[i].split(":", -1);
                leased.put(
                        partitionOf(lease[1 + i]),
                        new Offset(
                                Long.parseLong(numbers[0]),
                                Integer.parseInt(numbers[1]),
                                numbers.length > 2 ? Long.parseLong(numbers[2]) : 0));
            }
        }
        return leased;
    }

    /** When each partition, leased or not, was last counted to its end; 0 if it never was. */
    public static Map<Partition, Long> freshMillis(Map<String, String> meta, Map<String, String> fresh) {
        Map<Partition, Long> times = new HashMap<>();
        fresh.forEach((field, millis) -> {
            if (!field.startsWith(TIME)) {
                times.put(Partition.parse(field), Long.parseLong(millis));
            }
        });
        for (String[] lease : leases(meta)) {
            String leaseTime = fresh.get(time(lease[0]));
            for (int i = 1; leaseTime != null && i < lease.length; i++) {
                long atClaim = Long.parseLong(lease[i].substring(lease[i].indexOf('=') + 1));
                times.put(partitionOf(lease[i]), Math.max(atClaim, Long.parseLong(leaseTime)));
            }
        }
        leasedOffsets(meta)
                .forEach((partition, leased) ->
                        times.computeIfPresent(partition, (unused, millis) -> Math.max(millis, leased.freshMillis())));
        return times;
    }

    /** Each is its id, then a {@code <partition>=<time>} for each partition. */
    private static List<String[]> leases(Map<String, String> meta) {
        return meta.getOrDefault(LEASES, "")
                .lines()
                .map(line -> line.split(" ", -1))
                .toList();
    }

    private static Partition partitionOf(String word) {
        return Partition.parse(word.substring(0, word.indexOf('=')));
    }
}
