package dev.tally.benchmarks.year;

import dev.tally.benchmarks.harness.AppendOnlyFile;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.Jvm;
import dev.tally.benchmarks.harness.JvmOptions;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Listings;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.ProducerRecord;
import redis.clients.jedis.Jedis;

/** Kafka and tally.jar, which make the stores that the loader fills, and show that its short cut gives the same. */
record RealPipeline(Broker broker, JvmOptions jvms) {
    private static final int PARTITIONS = 6;
    private static final double TOLERANCE = 0.03;

    /** An empty store with all that a worker records besides counts. */
    TallyStore newStore(LocalRedis redis) throws ExecutionException, InterruptedException {
        return count(redis, broker.topics().create("year", PARTITIONS));
    }

    /** The loader's memory divided by the real pipeline's, for the same counts. Throws if they are far apart. */
    double loaderRatio(Year year) throws ExecutionException, InterruptedException {
        try (LocalRedis real = LocalRedis.start();
                LocalRedis loaded = LocalRedis.start();
                TallyStore counted = count(real, publish(year));
                TallyStore filled = newStore(loaded)) {
            // A worker that stops once it has caught up leaves some sealing undone.
            counted.sealBefore(year.lastDay());
            YearLoader.check(year, counted);
            YearLoader.load(year, filled);
            double ratio = (double) bytesInKeys(loaded) / bytesInKeys(real);
            if (Math.abs(ratio - 1) > TOLERANCE) {
                throw new IllegalStateException("The loader's store takes " + ratio + " times the real one's memory");
            }
            return ratio;
        }
    }

    private String publish(Year year) throws ExecutionException, InterruptedException {
        String topic = broker.topics().create("year", PARTITIONS);
        try (var producer = broker.topics().producer()) {
            for (int listing = 0; listing < year.listings(); listing++) {
                String id = year.ids().of(listing);
                year.forEachCount(listing, (event, day, count) -> {
                    Instant time = Instant.ofEpochMilli(year.date(day).toEpochDay() * WorkloadRecords.DAY_MILLIS);
                    Event counted = Event.of(id, Listings.EVENTS.get(event))
                            .withTime(time)
                            .withCount(count);
                    // A record that is lost shows in the check of the counts.
                    var unused = producer.send(new ProducerRecord<>(topic, EventAvro.encode(counted)));
                });
            }
        }
        return topic;
    }

    private TallyStore count(LocalRedis redis, String topic) {
        String name = BacklogTopics.uniqueName("t");
        try (Jvm tally = jvms.tally("1g", broker, redis, name, topic, List.of("--until-caught-up"))) {
            tally.awaitSuccess();
        }
        return new TallyStore(redis, name);
    }

    /** Both servers are reloaded first, as a shard's list of keys keeps the room that a backfill made it take. */
    private static long bytesInKeys(LocalRedis server) {
        AppendOnlyFile.rewrite(server);
        AppendOnlyFile.restart(server);
        try (Jedis redis = server.connect()) {
            return redis.keys("*").stream()
                    .mapToLong(key -> redis.memoryUsage(key, 0))
                    .sum();
        }
    }
}
