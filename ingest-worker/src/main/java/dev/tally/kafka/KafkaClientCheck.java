package dev.tally.kafka;

import dev.tally.fault.UnavailableException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.LoggerFactory;

/**
 * Makes and closes a client of each kind, as only its constructor checks all of its settings. Otherwise a wrong one
 * could show days later, when a worker first needs a producer.
 */
public final class KafkaClientCheck {
    private KafkaClientCheck() {}

    /** Throws a SettingException for a wrong {@code -X}. It needs no broker. */
    public static void run(KafkaSettings settings) {
        if (settings.overrides().isEmpty()) {
            return;
        }
        try {
            // While one client is open, the others share its login.
            Admin admin = KafkaFailures.construct(settings, () -> Admin.create(settings.admin()));
            try {
                checkProducerAndConsumer(settings);
            } finally {
                admin.close(Duration.ZERO);
            }
        } catch (UnavailableException e) {
            LoggerFactory.getLogger(KafkaClientCheck.class).debug("The Kafka settings are not checked yet", e);
        }
    }

    private static void checkProducerAndConsumer(KafkaSettings settings) {
        Map<String, Object> producer = settings.internalProducer();
        KafkaFailures.construct(
                        settings,
                        () -> new KafkaProducer<>(producer, new ByteArraySerializer(), new ByteArraySerializer()))
                .close(Duration.ZERO);
        Map<String, Object> consumer = settings.groupMember();
        KafkaFailures.construct(
                        settings,
                        () -> new KafkaConsumer<>(consumer, new ByteArrayDeserializer(), new ByteArrayDeserializer()))
                .close();
    }
}
