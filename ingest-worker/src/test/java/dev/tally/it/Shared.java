package dev.tally.it;

import dev.tally.local.LocalKafka;
import dev.tally.local.LocalRedis;
import dev.tally.local.LocalS3;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** What all integration tests share. A test that stops or reconfigures a server starts its own. */
public final class Shared {
    private static LocalKafka kafka;
    private static LocalRedis redis;
    private static LocalS3 s3;

    private Shared() {}

    public static synchronized LocalKafka kafka() {
        if (kafka == null) {
            // It is never restarted, and must not lose its partitions because it stalls.
            kafka = LocalKafka.start(Map.of("broker.session.timeout.ms", "600000"));
            // The first question about a group makes the offsets topic, which can outlast a command's patience.
            try (Admin admin = kafka.admin()) {
                Topics.get(admin.listConsumerGroupOffsets("first").partitionsToOffsetAndMetadata());
            }
        }
        return kafka;
    }

    public static synchronized LocalRedis redis() {
        if (redis == null) {
            redis = LocalRedis.start();
        }
        return redis;
    }

    public static synchronized LocalS3 s3() {
        if (s3 == null) {
            s3 = LocalS3.start();
        }
        return s3;
    }
}
