package dev.tally.publish.deadletter;

import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.OffsetSet;
import dev.tally.kafka.DeadLetterHeaders;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.preview.ConsumedRecord;
import dev.tally.publish.producer.KafkaAdminCalls;
import dev.tally.publish.producer.TransactionalSender;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Lists and replays the dead letters that are waiting: those with no copy in the replay topic yet. That topic is the
 * only record of what has been replayed, so nothing can get out of step with it.
 */
public final class DeadLetterQueue {
    private final KafkaSettings kafka;
    private final Predicate<DeadLetterInfo> filter;

    /** How a replay went. The example is the rejection of one of the letters that are left. */
    public static final class Replay {
        private long sent;
        private long left;
        private @Nullable Rejection example;

        public long sent() {
            return sent;
        }

        public long left() {
            return left;
        }

        public @Nullable Rejection example() {
            return example;
        }
    }

    public DeadLetterQueue(KafkaSettings kafka, Predicate<DeadLetterInfo> filter) {
        this.kafka = kafka;
        this.filter = filter;
    }

    /** Hands over each waiting letter once, with its value. */
    public void list(BiConsumer<DeadLetterInfo, byte[]> visitor) {
        KafkaAdminCalls.use(kafka, admin -> {
            forEachWaiting(
                    admin,
                    (letter, record) -> visitor.accept(letter, record.value() == null ? new byte[0] : record.value()));
            return true;
        });
    }

    /** Copies to the replay topic each waiting letter that the decoder accepts. */
    public Replay replay(RecordDecoder decoder) {
        return KafkaAdminCalls.use(kafka, admin -> {
            Replay replay = new Replay();
            Increments unused = new Increments();
            describeOrThrow(admin, kafka.deadTopic());

            // Opened before anything is read, so that no other replay can add to what this one finds.
            try (TransactionalSender sender = openReplayTopic(admin)) {
                forEachWaiting(admin, (letter, record) -> {
                    try {
                        if (record.headers().lastHeader(DeadLetterHeaders.OMITTED) != null) {
                            throw new Rejection(
                                    Rejection.Reason.OVER_LIMIT, "the record was too large for " + kafka.deadTopic());
                        }
                        decoder.decode(new ConsumedRecord(record, letter.topic(), letter.timestamp()), unused);
                        sender.send(new ProducerRecord<>(
                                kafka.replayTopic(), null, record.key(), record.value(), record.headers()));
                        replay.sent++;
                    } catch (Rejection e) {
                        replay.left++;
                        replay.example = e;
                    }
                    if (sender.isCommitDue()) {
                        sender.commit();
                    }
                });
                sender.commit();
            }
            return replay;
        });
    }

    TransactionalSender openReplayTopic(KafkaAdminCalls admin) {
        return new TransactionalSender(
                kafka,
                admin.client(),
                kafka.replayTopic(),
                admin.describe(kafka.replayTopic()).stream().toList());
    }

    void forEachWaiting(KafkaAdminCalls admin, BiConsumer<DeadLetterInfo, ConsumerRecord<byte[], byte[]>> visitor) {
        TopicDescription dead = describeOrThrow(admin, kafka.deadTopic());
        // A worker that crashes writes some letters again.
        OffsetSet seen = new OffsetSet();
        admin.reader()
                .scan(
                        describeOrThrow(admin, kafka.replayTopic()),
                        copy -> DeadLetterInfo.of(copy.headers()).ifPresent(letter -> seen.add(letter.last())));
        admin.reader()
                .scan(
                        dead,
                        record -> DeadLetterInfo.of(record.headers())
                                .filter(letter -> filter.test(letter) && seen.add(letter.last()))
                                .ifPresent(letter -> visitor.accept(letter, record)));
    }

    TopicDescription describeOrThrow(KafkaAdminCalls admin, String topic) {
        return admin.describe(topic)
                .orElseThrow(() -> new TallyException(
                        "the topic " + topic + " does not exist: no worker has run with --name " + kafka.name()));
    }
}
