package dev.tally.publish.producer;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/**
 * A Kafka 4.4 broker that shuts down as a partition's last replica can complete a transaction without writing its
 * marker there. No reader gets past it until the same producer ends another transaction in that partition, whose
 * outcome it then shares.
 */
public final class HangingTransactions {
    private static final Set<TransactionState> ENDING =
            Set.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT);

    private static final Set<TransactionState> COMMITTED =
            Set.of(TransactionState.PREPARE_COMMIT, TransactionState.COMPLETE_COMMIT);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

    private final KafkaSettings kafka;
    private final Admin admin;
    private final String transactionalId;
    private final Set<TopicPartition> partitions = new LinkedHashSet<>();
    private boolean hasReadPermission = true;

    public HangingTransactions(
            KafkaSettings kafka, Admin admin, String transactionalId, List<TopicDescription> topics) {
        this.kafka = kafka;
        this.admin = admin;
        this.transactionalId = transactionalId;
        topics.forEach(topic -> watch(topic.name(), topic.partitions().size()));
    }

    void watch(String topic, int partitionCount) {
        IntStream.range(0, partitionCount).forEach(number -> partitions.add(new TopicPartition(topic, number)));
    }

    /** Ask before a new sender starts, as Kafka then forgets it. */
    boolean wasLastCommitted() {
        return describe().filter(last -> COMMITTED.contains(last.state())).isPresent();
    }

    /**
     * The partitions in which the sender has a transaction open. Ask when it should have none.
     *
     * @param timeout how long Kafka may be away, or busy writing the markers
     */
    public List<TopicPartition> partitions(Duration timeout) {
        Instant deadline = Instant.now().plus(timeout);
        while (true) {
            try {
                Optional<TransactionDescription> last = describe();
                if (last.isEmpty()) {
                    return List.of();
                }
                if (ENDING.contains(last.get().state())) {
                    throw new UnavailableException("Kafka at " + kafka + " does not finish a transaction");
                }
                return hasReadPermission
                        ? partitionsWithOpenTransaction(last.get().producerId(), deadline)
                        : awaitNoneOpen(deadline);
            } catch (UnavailableException e) {
                if (Instant.now().isAfter(deadline) || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            }
        }
    }

    private Optional<TransactionDescription> describe() {
        try {
            return Optional.of(KafkaFailures.await(
                    kafka, admin.describeTransactions(List.of(transactionalId)).description(transactionalId)));
        } catch (UnavailableException e) {
            if (e.getCause() instanceof TransactionalIdNotFoundException) {
                return Optional.empty();
            }
            throw e;
        } catch (SettingException notOffered) {
            return Optional.empty();
        }
    }

    private List<TopicPartition> partitionsWithOpenTransaction(long producerId, Instant deadline) {
        try {
            return KafkaFailures.await(
                            kafka, admin.describeProducers(partitions).all())
                    .entrySet()
                    .stream()
                    .filter(partition -> partition.getValue().activeProducers().stream()
                            .anyMatch(producer -> producer.producerId() == producerId
                                    && producer.currentTransactionStartOffset().isPresent()))
                    .map(Map.Entry::getKey)
                    .toList();
        } catch (SettingException mayNotRead) {
            hasReadPermission = false;
            return awaitNoneOpen(deadline);
        }
    }

    /** Without Read on the topic Kafka tells neither whose transaction is open, nor what a repair did to it. */
    private List<TopicPartition> awaitNoneOpen(Instant deadline) {
        Map<TopicPartition, Long> highWatermarks = endOffsets(IsolationLevel.READ_UNCOMMITTED);
        while (true) {
            Map<TopicPartition, Long> lastStableOffsets = endOffsets(IsolationLevel.READ_COMMITTED);
            highWatermarks
                    .entrySet()
                    .removeIf(end -> lastStableOffsets.getOrDefault(end.getKey(), 0L) >= end.getValue());
            if (highWatermarks.isEmpty()) {
                return List.of();
            }
            if (Instant.now().isAfter(deadline)) {
                throw new SettingException(
                        "a transaction stays open in " + highWatermarks.keySet()
                                + ": allow Read on the topic, so that this sender can tell whether it is its own, and close it");
            }
            LockSupport.parkNanos(4 * POLL_INTERVAL.toNanos());
        }
    }

    private Map<TopicPartition, Long> endOffsets(IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> latest =
                partitions.stream().collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        KafkaFailures.await(
                        kafka,
                        admin.listOffsets(latest, new ListOffsetsOptions(isolation))
                                .all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }
}
