package dev.tally.publish;

import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends records in short transactions. Opening it settles and shuts out every earlier sender of the same name. */
final class Transactions implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);
    /** Workers cannot read past an open transaction, so none stays open for long. */
    static final Duration LENGTH = Duration.ofSeconds(1);

    private static final int TIMEOUT_MILLIS = 30_000;

    /** Large batches take fewer requests, and one for each of so many partitions fills half the producer's buffer. */
    private static final int FEW_PARTITIONS = 64;

    private static final int LARGE_BATCH_BYTES = 256 * 1024;

    /** A repair can lose its marker too. */
    private static final int MOST_REPAIRS = 3;

    private final KafkaProducer<byte[], byte[]> producer;
    private final LostMarkers lost;
    private final Duration patience;
    private boolean unsettled;
    private boolean open;
    private long openedAt;

    /** The topics are all those that it writes to. */
    Transactions(KafkaSettings settings, Admin admin, String name, List<TopicDescription> topics) {
        lost = new LostMarkers(settings, admin, name, topics);
        boolean aborted = lost.wasLastAborted();
        Map<String, Object> config = settings.producer();
        config.put("transactional.id", name);
        config.put(
                "transaction.timeout.ms",
                String.valueOf(LostMarkers.timeoutNoting(aborted, millis(settings, "transaction.timeout.ms"))));
        config.putIfAbsent("max.request.size", 2 * Limits.RECORD_BYTES);
        patience = Duration.ofMillis(millis(settings, "max.block.ms"));
        config.put("max.block.ms", patience.toMillis());
        int partitions =
                topics.stream().mapToInt(topic -> topic.partitions().size()).sum();
        if (partitions <= FEW_PARTITIONS && !settings.overrides().containsKey("batch.size")) {
            config.put("batch.size", LARGE_BATCH_BYTES);
        }
        producer = KafkaFailures.construct(
                settings, () -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()));
        try {
            producer.initTransactions();
            replaceLostMarkers(aborted);
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e instanceof TimeoutException
                    ? new UnavailableException(
                            "Kafka at " + settings + " does not start a transaction; with under three"
                                    + " brokers it needs transaction.state.log.replication.factor=1 and transaction.state.log.min.isr=1",
                            e)
                    : e;
        }
    }

    private static long millis(KafkaSettings settings, String key) {
        String text = settings.overrides().getOrDefault(key, String.valueOf(TIMEOUT_MILLIS));
        return KafkaFailures.construct(settings, () -> (Long) ConfigDef.parseType(key, text, ConfigDef.Type.LONG));
    }

    /** Makes sure that readers can see all that was committed. */
    void settle() {
        if (unsettled) {
            replaceLostMarkers(false);
        }
    }

    // Workers pass over a tombstone, and its transaction's marker closes the earlier one too.
    private void replaceLostMarkers(boolean aborted) {
        for (int tries = 0; tries < MOST_REPAIRS; tries++) {
            List<TopicPartition> stuck = lost.partitions(patience);
            if (stuck.isEmpty()) {
                break;
            }
            LOG.warn("A transaction was left open in {}: closing it, if it is this sender's", stuck);
            unsettled = false;
            stuck.forEach(each -> send(new ProducerRecord<>(each.topic(), each.partition(), new byte[0], null)));
            if (aborted) {
                producer.flush();
                abort();
            } else {
                commit();
            }
        }
        unsettled = false;
    }

    /** A failure to deliver comes out of a later call, at the latest out of {@link #commit}. */
    void send(ProducerRecord<byte[], byte[]> record) {
        var unused = sendTracked(record);
    }

    Future<RecordMetadata> sendTracked(ProducerRecord<byte[], byte[]> record) {
        if (!open) {
            // If this one were aborted, it would take along a committed one that is still open.
            settle();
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
            unsettled = true;
        }
    }

    private void abort() {
        if (open) {
            open = false;
            producer.abortTransaction();
        }
    }

    @Override
    public void close() {
        try {
            abort();
        } finally {
            producer.close(LENGTH);
        }
    }
}
