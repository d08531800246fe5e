package dev.tally.publish;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/**
 * A Kafka 4.4 broker that shuts down as a partition's last replica can complete a transaction without writing its
 * marker there. No reader gets past it until the same producer ends another transaction in that partition.
 */
final class LostMarkers {
    private final KafkaSettings kafka;
    private final Admin admin;
    private final String transactionalId;
    private final List<TopicPartition> partitions;

    LostMarkers(KafkaSettings kafka, Admin admin, String transactionalId, List<TopicDescription> topics) {
        this.kafka = kafka;
        this.admin = admin;
        this.transactionalId = transactionalId;
        partitions = topics.stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(each -> new TopicPartition(topic.name(), each.partition())))
                .toList();
    }

    /** Ask before a new sender starts, as that clears the record. */
    boolean wasLastAborted() {
        return describe()
                .filter(last -> last.state() == TransactionState.COMPLETE_ABORT)
                .isPresent();
    }

    /** The partitions in which the sender has a transaction open. Ask when it should have none. */
    List<TopicPartition> partitions() {
        return describe().map(last -> openIn(last.producerId())).orElse(List.of());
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
            return List.of();
        }
    }
}
