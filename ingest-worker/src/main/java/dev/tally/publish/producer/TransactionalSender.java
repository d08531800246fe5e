package dev.tally.publish.producer;

import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.RecordLimits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends records in short transactions. Opening it fences any earlier sender of the same name, and ends its transaction. */
public final class TransactionalSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalSender.class);
    /** Workers cannot read past an open transaction, so none stays open for long. */
    public static final Duration MAX_TRANSACTION_DURATION = Duration.ofSeconds(1);

    private static final int TIMEOUT_MILLIS = 30_000;

    /** Large batches take fewer requests, and one for each of so many partitions fills half the producer's buffer. */
    private static final int MAX_PARTITIONS_FOR_LARGE_BATCHES = 64;

    private static final int LARGE_BATCH_BYTES = 256 * 1024;

    /** A repair can lose its marker too. */
    private static final int MAX_REPAIRS = 3;

    private final KafkaProducer<byte[], byte[]> producer;
    private final HangingTransactions hangingTransactions;
    private final Duration maxBlock;
    private boolean inTransaction;
    private long beganAtNanos;

    /** The topics are all those that it writes to. */
    public TransactionalSender(KafkaSettings settings, Admin admin, String name, List<TopicDescription> topics) {
        hangingTransactions = new HangingTransactions(settings, admin, name, topics);
        boolean committed = hangingTransactions.wasLastCommitted();
        Map<String, Object> config = settings.producer();
        config.put("transactional.id", name);
        config.putIfAbsent("transaction.timeout.ms", TIMEOUT_MILLIS);
        config.putIfAbsent("max.request.size", 2 * RecordLimits.RECORD_BYTES);
        maxBlock = Duration.ofMillis(settings.millis("max.block.ms", TIMEOUT_MILLIS));
        config.put("max.block.ms", maxBlock.toMillis());
        int partitions =
                topics.stream().mapToInt(topic -> topic.partitions().size()).sum();
        if (partitions <= MAX_PARTITIONS_FOR_LARGE_BATCHES
                && !settings.overrides().containsKey("batch.size")) {
            config.put("batch.size", LARGE_BATCH_BYTES);
        }
        producer = KafkaFailures.construct(
                settings, () -> new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()));
        try {
            producer.initTransactions();
            replaceLostMarkers(committed);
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

    /**
     * Workers skip a tombstone, and its transaction's marker closes the earlier one too. Aborting is always safe,
     * as every sender then looks at what the topic holds. Committing only saves sending the records again.
     */
    private void replaceLostMarkers(boolean committed) {
        for (int repairs = 0; ; repairs++) {
            List<TopicPartition> hanging = hangingTransactions.partitions(maxBlock);
            if (hanging.isEmpty()) {
                return;
            }
            if (repairs == MAX_REPAIRS) {
                throw new UnavailableException("Kafka leaves a transaction open in " + hanging);
            }
            LOG.warn("Kafka left a transaction open in {}: closing it", hanging);
            hanging.forEach(each -> send(new ProducerRecord<>(each.topic(), each.partition(), new byte[0], null)));
            producer.flush();
            endTransaction(committed);
        }
    }

    /** A failure to deliver comes out of a later call, at the latest out of {@link #commit}. */
    public void send(ProducerRecord<byte[], byte[]> record) {
        var unused = sendTracked(record);
    }

    public Future<RecordMetadata> sendTracked(ProducerRecord<byte[], byte[]> record) {
        if (!inTransaction) {
            producer.beginTransaction();
            inTransaction = true;
            beganAtNanos = System.nanoTime();
        }
        return producer.send(record);
    }

    /** Negative if the record failed, which a later call reports with its true cause. */
    long offsetOf(Future<RecordMetadata> sent) {
        try {
            return sent.get(maxBlock.toMillis(), TimeUnit.MILLISECONDS).offset();
        } catch (ExecutionException failed) {
            return -1;
        } catch (java.util.concurrent.TimeoutException e) {
            throw new TimeoutException(e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    int partitions(String topic) {
        int count = producer.partitionsFor(topic).size();
        hangingTransactions.watch(topic, count);
        return count;
    }

    public boolean isCommitDue() {
        return inTransaction && System.nanoTime() - beganAtNanos > MAX_TRANSACTION_DURATION.toNanos();
    }

    /** Returns once the transaction is committed in every partition. */
    public void commit() {
        if (inTransaction) {
            endTransaction(true);
            replaceLostMarkers(true);
        }
    }

    private void endTransaction(boolean commit) {
        // A commit that fails is not aborted: its outcome is unknown, and the next sender's start resolves it.
        inTransaction = false;
        if (commit) {
            producer.commitTransaction();
        } else {
            producer.abortTransaction();
        }
    }

    @Override
    public void close() {
        try {
            if (inTransaction) {
                endTransaction(false);
            }
        } finally {
            producer.close(MAX_TRANSACTION_DURATION);
        }
    }
}
