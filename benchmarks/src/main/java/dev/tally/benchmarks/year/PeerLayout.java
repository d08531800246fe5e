package dev.tally.benchmarks.year;

import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.Listings.Ids;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** The usual layout of counters in Redis, and the two smallest known, which rely on its compact small hashes. */
enum PeerLayout {
    LISTING("A hash a listing"),
    LISTING_MONTH("A small hash a listing and month"),
    DAY_BUCKET("A small hash a day and 100 numeric ids");

    private static final int BUCKET = 100;

    private final String label;

    PeerLayout(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }

    boolean takes(Ids ids) {
        return this != DAY_BUCKET || ids == Ids.NUMERIC;
    }

    static String listingKey(String id) {
        return "listing:" + id;
    }

    static String listingField(String event, LocalDate date) {
        return event + ":" + date;
    }

    /** Returns the number of counters that Redis took. */
    long load(Year year, Jedis redis) {
        redis.configSet("hash-max-ziplist-entries", "512");
        long counters = 0;
        for (int first = 0; first < year.listings(); first += BUCKET) {
            Map<String, Map<String, String>> hashes = new HashMap<>();
            for (int listing = first; listing < Math.min(first + BUCKET, year.listings()); listing++) {
                gather(year, listing, hashes);
            }
            try (Pipeline pipeline = redis.pipelined()) {
                var added = hashes.entrySet().stream()
                        .map(hash -> pipeline.hset(hash.getKey(), hash.getValue()))
                        .toList();
                pipeline.sync();
                counters += added.stream().mapToLong(reply -> reply.get()).sum();
            }
        }
        return counters;
    }

    private void gather(Year year, int listing, Map<String, Map<String, String>> hashes) {
        String id = year.ids().of(listing);
        year.forEachCount(listing, (event, day, count) -> {
            LocalDate date = year.date(day);
            String key = switch (this) {
                case LISTING -> listingKey(id);
                case LISTING_MONTH -> id + ":" + (date.getYear() % 100 * 100 + date.getMonthValue());
                case DAY_BUCKET -> date.toEpochDay() + ":" + listing / BUCKET;
            };
            // The commonest events get the numbers that fit in one byte.
            String field = switch (this) {
                case LISTING -> listingField(Listings.EVENTS.get(event), date);
                case LISTING_MONTH -> Integer.toString(event * 31 + date.getDayOfMonth());
                case DAY_BUCKET -> Integer.toString(event * BUCKET + listing % BUCKET);
            };
            hashes.computeIfAbsent(key, absent -> new HashMap<>()).put(field, Integer.toString(count));
        });
    }
}
