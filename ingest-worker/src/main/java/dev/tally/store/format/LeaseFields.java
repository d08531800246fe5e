package dev.tally.store.format;

import dev.tally.event.Partition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How a shard stores its leases. {@code leases.lua} reads the same fields. */
public final class LeaseFields {
    /** A partition's next offset, and the leader epoch of the record before it. */
    public record Offset(long offset, int epoch) {}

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

    /** The positions are in the order in which the lease names its partitions. */
    public static String offsetsText(List<Position> positions) {
        StringBuilder text = new StringBuilder(12 * positions.size());
        for (Position position : positions) {
            text.append(text.isEmpty() ? "" : " ")
                    .append(position.offset())
                    .append(':')
                    .append(position.epoch());
        }
        return text.toString();
    }

    /** The offsets that supersede those in the {@code position} fields. */
    public static Map<Partition, Offset> leasedOffsets(Map<String, String> meta) {
        Map<Partition, Offset> leased = new HashMap<>();
        for (String[] lease : leases(meta)) {
            String text = meta.get(offsets(lease[0]));
            String[] numbers = text == null ? new String[0] : text.split("[ :]", -1);
            for (int i = 0; i < numbers.length; i += 2) {
                leased.put(
                        partitionOf(lease[1 + i / 2]),
                        new Offset(Long.parseLong(numbers[i]), Integer.parseInt(numbers[i + 1])));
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
