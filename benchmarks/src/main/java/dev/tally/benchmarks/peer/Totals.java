package dev.tally.benchmarks.peer;

import java.util.HashMap;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Writes a stream processor's running totals by pipelined HSETs of many fields, which a replay may safely repeat. */
final class Totals implements AutoCloseable {
    private static final int FIELDS_A_ROUND_TRIP = 5_000;

    private final Jedis redis;
    private final Map<String, Map<String, String>> byKey = new HashMap<>();
    private int unwritten;

    Totals(PeerJob job) {
        redis = job.connect();
    }

    void set(String counterName, long total) {
        int field = counterName.lastIndexOf(PeerCounter.SEPARATOR);
        byKey.computeIfAbsent(counterName.substring(0, field), absent -> new HashMap<>())
                .put(counterName.substring(field + 1), Long.toString(total));
        if (++unwritten == FIELDS_A_ROUND_TRIP) {
            write();
        }
    }

    void write() {
        try (Pipeline pipeline = redis.pipelined()) {
            byKey.forEach(pipeline::hset);
        }
        byKey.clear();
        unwritten = 0;
    }

    @Override
    public void close() {
        redis.close();
    }
}
