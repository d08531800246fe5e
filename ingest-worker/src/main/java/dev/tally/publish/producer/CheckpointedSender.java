package dev.tally.publish.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.producer.CollectedEventSender.CommittedPosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Sends a sequence of records to a topic, each once. Every transaction writes a {@link Checkpoint}, and the next begins
 * only when readers can see it. So only the last is ever in doubt. It may have been committed in some partitions and
 * aborted in others (see {@link HangingTransactions}), so a successor looks in each, and sends again to those that lack it.
 */
public final class CheckpointedSender implements AutoCloseable {
    /** The checkpoint of the last transaction, and the partitions that do not have it. */
    private record Resend(Checkpoint checkpoint, Set<Integer> missingPartitions) {}

    private final KafkaSettings kafka;
    private final TopicReader reader;
    private final TopicDescription target;
    private final TopicDescription checkpoints;
    private final byte[] key;
    private final TransactionalSender sender;
    /** The first record of the open transaction, by partition. */
    private final List<@Nullable Future<RecordMetadata>> firstSent = new ArrayList<>();

    private long position;
    private @Nullable Resend resend;

    /** Fences any earlier sender with this key, and ends its transaction. */
    public CheckpointedSender(
            KafkaSettings kafka,
            KafkaAdminCalls admin,
            TopicDescription target,
            TopicDescription checkpoints,
            String key) {
        this.kafka = kafka;
        this.target = target;
        this.checkpoints = checkpoints;
        this.key = key.getBytes(UTF_8);
        reader = admin.reader();
        sender = new TransactionalSender(
                kafka, admin.client(), checkpoints.name() + "." + key, List.of(target, checkpoints));
    }

    /** Finds the position to go on from, which is this known one or a later one. */
    public CommittedPosition recover(CommittedPosition known) {
        String topicId = checkpoints.topicId().toString();
        long start = known.topicId().equals(topicId) ? known.offset() : 0;
        // The checkpoint's own partition may be one of those that aborted.
        CommittedPosition found = lastCheckpoint(start, IsolationLevel.READ_UNCOMMITTED)
                .flatMap(record -> Checkpoint.parse(record)
                        .map(last -> new CommittedPosition(
                                last.to() <= known.position()
                                        ? known.position()
                                        : findCommittedPosition(last, record.offset()),
                                topicId,
                                record.offset()))
                        .or(() -> lastCheckpoint(start, IsolationLevel.READ_COMMITTED)
                                .map(old -> new CommittedPosition(Checkpoint.positionIn(old), topicId, old.offset()))))
                .filter(candidate -> candidate.position() >= known.position())
                .orElse(known);
        position = found.position();
        return found;
    }

    private Optional<ConsumerRecord<byte[], byte[]>> lastCheckpoint(long start, IsolationLevel isolation) {
        List<ConsumerRecord<byte[], byte[]>> last = new ArrayList<>();
        reader.scanFrom(checkpoints, start, isolation, record -> {
            if (Arrays.equals(record.key(), key)) {
                last.clear();
                last.add(record);
            }
        });
        return last.stream().findFirst();
    }

    /** Returns the position below which every partition has its records. */
    private long findCommittedPosition(Checkpoint last, long ownOffset) {
        Map<Integer, Boolean> committed = last.topicId().equals(target.topicId().toString())
                ? reader.areCommitted(target, last.firstOffsets())
                : Map.of();
        // Where the records cannot be read, the checkpoint's own outcome stands for theirs.
        boolean checkpointCommitted = committed.size() == last.firstOffsets().size()
                || reader.areCommitted(checkpoints, Map.of(0, ownOffset)).getOrDefault(0, false);
        Set<Integer> missingPartitions = new HashSet<>(last.firstOffsets().keySet());
        missingPartitions.removeIf(partition -> committed.getOrDefault(partition, checkpointCommitted));
        if (missingPartitions.isEmpty()) {
            return last.to();
        }
        // Only a topic that was made again can have fewer.
        if (last.partitions() <= target.partitions().size()) {
            resend = new Resend(last, missingPartitions);
        }
        return last.from();
    }

    /** Goes on from another position than the one recovered. */
    public void seek(long newPosition) {
        position = newPosition;
    }

    /** While the last transaction is sent again, the position at which the next commit must be. Else the greatest. */
    public long limit() {
        return resend == null ? Long.MAX_VALUE : resend.checkpoint().to();
    }

    /** Whether the topic still lacks a record up to the {@link #limit} that has this {@link RecordPartitioner} hash. */
    boolean isMissing(int hash) {
        return resend == null
                || resend.missingPartitions()
                        .contains(hash % resend.checkpoint().partitions());
    }

    /** Skips a record that the topic already has. */
    public void send(int hash, long timestamp, byte @Nullable [] recordKey, byte[] value, List<Header> headers) {
        if (!isMissing(hash)) {
            return;
        }
        if (firstSent.isEmpty()) {
            int partitions = resend == null
                    ? sender.partitions(target.name())
                    : resend.checkpoint().partitions();
            while (firstSent.size() < partitions) {
                firstSent.add(null);
            }
        }
        int partition = hash % firstSent.size();
        var sent = sender.sendTracked(
                new ProducerRecord<>(target.name(), partition, timestamp, recordKey, value, headers));
        if (firstSent.get(partition) == null) {
            var unused = firstSent.set(partition, sent);
        }
    }

    /** Adds a record to the checkpoints' topic, in the open transaction. */
    public void sendToCheckpointTopic(String noteKey, byte[] value) {
        sender.send(new ProducerRecord<>(checkpoints.name(), 0, noteKey.getBytes(UTF_8), value));
    }

    /** Whether to commit, now that the records up to this position are sent. */
    public boolean isCommitDue(long reached) {
        return resend == null ? sender.isCommitDue() : reached == limit();
    }

    /** Returns once readers can see every record up to the position. If it throws, only a successor can tell. */
    public CommittedPosition commit(long reached) {
        if (resend != null && reached != limit()) {
            throw new IllegalStateException("a transaction must be sent again whole");
        }
        Map<Integer, Long> offsets = new TreeMap<>();
        for (int partition = 0; partition < firstSent.size(); partition++) {
            Future<RecordMetadata> first = firstSent.get(partition);
            if (first != null) {
                offsets.put(partition, sender.offsetOf(first));
            }
        }
        Checkpoint checkpoint =
                new Checkpoint(position, reached, target.topicId().toString(), firstSent.size(), offsets);
        var written = sender.sendTracked(checkpoint.asRecord(checkpoints.name(), key));
        sender.commit();
        firstSent.clear();
        resend = null;
        position = reached;
        return new CommittedPosition(
                reached,
                checkpoints.topicId().toString(),
                KafkaFailures.await(kafka, written).offset());
    }

    @Override
    public void close() {
        sender.close();
    }
}
