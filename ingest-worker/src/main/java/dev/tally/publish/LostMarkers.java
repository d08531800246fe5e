package dev.tally.publish;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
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
final class LostMarkers {
    private static final Set<TransactionState> ENDING =
            Set.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT);

    /** A new sender aborts a transaction that is still going on. */
    private static final Set<TransactionState> ABORTED = Set.of(
            TransactionState.ONGOING,
            TransactionState.PREPARE_EPOCH_FENCE,
            TransactionState.PREPARE_ABORT,
            TransactionState.COMPLETE_ABORT);

    private static final Duration GLANCE = Duration.ofMillis(5);

    /** Longer than any of Tally's transactions should stay open. */
    private static final Duration STILL = Duration.ofSeconds(2);

    private final KafkaSettings kafka;
    private final Admin admin;
    private final String transactionalId;
    private final List<TopicPartition> partitions;

    /** Where readers were held when a partition was last suspected. If they still are, the cause is someone else's. */
    private final Map<TopicPartition, Long> suspected = new HashMap<>();

    private boolean mayRead = true;

    LostMarkers(KafkaSettings kafka, Admin admin, String transactionalId, List<TopicDescription> topics) {
        this.kafka = kafka;
        this.admin = admin;
        this.transactionalId = transactionalId;
        partitions = topics.stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(each -> new TopicPartition(topic.name(), each.partition())))
                .toList();
    }

    /** Ask before a new sender starts, as that clears the record but for its {@link #timeoutNoting timeout}. */
    boolean wasLastAborted() {
        return describe()
                .filter(last -> last.state() == TransactionState.EMPTY
                        ? last.transactionTimeoutMs() % 2 == 1
                        : ABORTED.contains(last.state()))
                .isPresent();
    }

    /**
     * A new sender's timeout, which is odd if the last transaction was aborted. Kafka stores it in the very write that
     * forgets that outcome, so the next sender still knows it if this one ends before its repair.
     */
    static long timeoutNoting(boolean aborted, long millis) {
        return (millis % 2 == 1) == aborted ? millis : millis - 1;
    }

    /**
     * The partitions in which the sender has a transaction open, or may have. Ask when it should have none.
     *
     * @param patience how long Kafka may be away, or busy writing the markers
     */
    List<TopicPartition> partitions(Duration patience) {
        Instant deadline = Instant.now().plus(patience);
        while (true) {
            try {
                Optional<TransactionDescription> last = describe();
                if (last.isEmpty()) {
                    return List.of();
                }
                if (ENDING.contains(last.get().state())) {
                    throw new UnavailableException("Kafka at " + kafka + " does not finish a transaction");
                }
                return mayRead ? openIn(last.get().producerId()) : heldStill();
            } catch (UnavailableException e) {
                if (Instant.now().isAfter(deadline) || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(GLANCE.toNanos());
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

    private List<TopicPartition> openIn(long producerId) {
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
            mayRead = false;
            return heldStill();
        }
    }

    /** Without Read on the topic Kafka does not say whose transaction is open, so any that stays open is suspect. */
    private List<TopicPartition> heldStill() {
        Map<TopicPartition, Long> ends = ends(IsolationLevel.READ_UNCOMMITTED);
        Instant deadline = Instant.now().plus(STILL);
        Map<TopicPartition, Long> held = heldBelow(ends);
        while (!held.isEmpty() && Instant.now().isBefore(deadline)) {
            LockSupport.parkNanos(4 * GLANCE.toNanos());
            held = heldBelow(ends);
        }
        suspected.putAll(held);
        return List.copyOf(held.keySet());
    }

    private Map<TopicPartition, Long> heldBelow(Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> held = ends(IsolationLevel.READ_COMMITTED);
        held.entrySet().removeIf(stable -> stable.getValue() >= ends.getOrDefault(stable.getKey(), 0L));
        held.entrySet().removeAll(suspected.entrySet());
        return held;
    }

    private Map<TopicPartition, Long> ends(IsolationLevel isolation) {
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
