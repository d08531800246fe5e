package dev.tally.benchmarks.peer;

import dev.tally.benchmarks.workload.Checksum;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** The peers keep a hash for each day and event with a field for each entity, the layout that is cheapest to write. */
public record PeerCounter(int epochDay, String event, String entity) {
    static final char SEPARATOR = ':';

    String key() {
        return epochDay + ":" + event;
    }

    /** The key and the field as one text, which stream processors hash and serialize faster than a record. */
    String name() {
        return epochDay + ":" + event + SEPARATOR + entity;
    }

    /** Of every counter that a peer has written. */
    public static Checksum.Value checksum(Jedis redis) {
        Checksum counts = new Checksum();
        for (String key : redis.keys("*")) {
            int separator = key.indexOf(SEPARATOR);
            int epochDay = Integer.parseInt(key.substring(0, separator));
            String event = key.substring(separator + 1);
            // Unlike HSCAN, this gives no field twice.
            for (Map.Entry<String, String> field : redis.hgetAll(key).entrySet()) {
                counts.add(field.getKey(), event, epochDay, Long.parseLong(field.getValue()));
            }
        }
        return counts.value();
    }
}
