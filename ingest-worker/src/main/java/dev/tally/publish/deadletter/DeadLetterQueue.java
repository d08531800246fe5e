package dev.tally.publish.deadletter;

import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.TallyException;
import dev.tally.kafka.DeadLetterHeaders;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.preview.ConsumedRecord;
import dev.tally.publish.producer.KafkaAdminCalls;
import dev.tally.publish.producer.TransactionalSender;
import java.util.List;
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
    private final Predicate<DeadLetterInfo> chosen;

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

    public DeadLetterQueue(KafkaSettings kafka, Predicate<DeadLetterInfo> chosen) {
        this.kafka = kafka;
        this.chosen = chosen;
    }

    /** Hands over each waiting letter once, with its value. */
    public void list(BiConsumer<DeadLetterInfo, byte[]> visitor) {
        KafkaAdminCalls.use(kafka, brokers -> {
            forEachWaiting(
                    brokers,
                    (letter, record) -> visitor.accept(letter, record.value() == null ? new byte[0] : record.value()));
            return true;
        });
    }

    /** Copies to the replay topic each waiting letter that the decoder accepts. */
    public Replay replay(RecordDecoder decoder) {
        return KafkaAdminCalls.use(kafka, brokers -> {
            Replay replay = new Replay();
            Increments unused = new Increments();
            require(brokers, kafka.deadTopic());
            List<TopicDescription> target =
                    brokers.describe(kafka.replayTopic()).stream().toList();
            // Opened before anything is read, so that no other replay can add to what this one finds.
            try (TransactionalSender out =
                    new TransactionalSender(kafka, brokers.admin(), kafka.replayTopic(), target)) {
                forEachWaiting(brokers, (letter, record) -> {
                    try {
                        if (record.headers().lastHeader(DeadLetterHeaders.OMITTED) != null) {
                            throw new Rejection(
                                    Rejection.Reason.OVER_LIMIT, "the record was too large for " + kafka.deadTopic());
                        }
                        decoder.decode(new ConsumedRecord(record, letter.topic(), letter.timestamp()), unused);
                        out.send(new ProducerRecord<>(
                                kafka.replayTopic(), null, record.key(), record.value(), record.headers()));
                        replay.sent++;
                    } catch (Rejection e) {
                        replay.left++;
                        replay.example = e;
                    }
                    if (out.isDue()) {
                        out.commit();
                    }
                });
                out.commit();
            }
            return replay;
        });
    }

    private void forEachWaiting(
            KafkaAdminCalls brokers, BiConsumer<DeadLetterInfo, ConsumerRecord<byte[], byte[]>> visitor) {
        TopicDescription dead = require(brokers, kafka.deadTopic());
        // A worker that crashes writes some letters again.
        OffsetSet seen = new OffsetSet();
        brokers.reader()
                .scan(
                        require(brokers, kafka.replayTopic()),
                        copy -> DeadLetterInfo.of(copy.headers()).ifPresent(letter -> seen.add(letter.last())));
        brokers.reader()
                .scan(
                        dead,
                        record -> DeadLetterInfo.of(record.headers())
                                .filter(letter -> chosen.test(letter) && seen.add(letter.last()))
                                .ifPresent(letter -> visitor.accept(letter, record)));
    }

    private TopicDescription require(KafkaAdminCalls brokers, String topic) {
        return brokers.describe(topic)
                .orElseThrow(() -> new TallyException(
                        "the topic " + topic + " does not exist: no worker has run with --name " + kafka.name()));
    }
}
