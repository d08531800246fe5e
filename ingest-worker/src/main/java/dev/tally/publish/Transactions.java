package dev.tally.publish;

import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Limits;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends records in short transactions. Opening it settles and shuts out every earlier sender of the same name. */
final class Transactions implements AutoCloseable {
    /** Workers cannot read past an open transaction, so none stays open for long. */
    private static final Duration LENGTH = Duration.ofSeconds(1);

    private static final int TIMEOUT_MILLIS = 30_000;

    private final KafkaProducer<byte[], byte[]> producer;
    private boolean open;
    private long openedAt;

    Transactions(KafkaSettings settings, String name) {
        Map<String, Object> config = settings.producer();
        config.put("transactional.id", name);
        config.putIfAbsent("transaction.timeout.ms", TIMEOUT_MILLIS);
        config.putIfAbsent("max.request.size", 2 * Limits.RECORD_BYTES);
        if (!settings.overrides().containsKey("max.block.ms")) {
            config.put("max.block.ms", TIMEOUT_MILLIS);
        }
        producer = KafkaFailures.construct(
                settings, () -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()));
        try {
            producer.initTransactions();
        } catch (KafkaException e) {
            producer.close(Duration.ZERO);
            throw e instanceof TimeoutException
                    ? new UnavailableException(
                            "Kafka at " + settings + " does not start a transaction; with under three"
                                    + " brokers it needs transaction.state.log.replication.factor=1 and transaction.state.log.min.isr=1",
                            e)
                    : e;
        }
    }

    /** A failure to deliver comes out of a later call, at the latest out of {@link #commit}. */
    void send(ProducerRecord<byte[], byte[]> record) {
        var unused = sendTracked(record);
    }

    Future<RecordMetadata> sendTracked(ProducerRecord<byte[], byte[]> record) {
        if (!open) {
            producer.beginTransaction();
            open = true;
            openedAt = System.nanoTime();
        }
        return producer.send(record);
    }

    int partitions(String topic) {
        return producer.partitionsFor(topic).size();
    }

    boolean isDue() {
        return open && System.nanoTime() - openedAt > LENGTH.toNanos();
    }

    void commit() {
        if (open) {
            // A commit that fails is not aborted: its outcome is unknown, and the next sender's start settles it.
            open = false;
            producer.commitTransaction();
        }
    }

    @Override
    public void close() {
        try {
            if (open) {
                producer.abortTransaction();
            }
        } finally {
            producer.close(LENGTH);
        }
    }
}
