package dev.tally.kafka;

import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.DeadLetterSink;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteBufferSerializer;
import org.jspecify.annotations.Nullable;

/** Writes dead letters, and makes the two topics that are the store's own. */
public final class KafkaDeadLetters implements DeadLetterSink, AutoCloseable {

    private final KafkaSettings settings;
    private final Admin admin;
    private volatile @Nullable Producer<ByteBuffer, ByteBuffer> producer;

    public KafkaDeadLetters(KafkaSettings settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
    }

    /** Both keep their records forever: a dead letter must not vanish, and a recount reads the replayed copies again. */
    public void ensureTopics() {
        for (String topic : List.of(settings.deadTopic(), settings.replayTopic())) {
            var description = admin.describeTopics(List.of(topic)).allTopicNames();
            if (KafkaFailures.awaitTopic(settings, description, aclFor(topic)).isEmpty()) {
                new InternalTopics(settings, admin).create(topic);
            }
        }
    }

    private String aclFor(String topic) {
        return (topic.equals(settings.deadTopic()) ? "Write" : "Read") + " on the topic " + topic;
    }

    @Override
    public void write(List<Letter> deadLetters) {
        if (deadLetters.isEmpty()) {
            return;
        }
        try {
            if (producer == null) {
                ensureTopics();
            }
            List<Future<RecordMetadata>> sent = new ArrayList<>();
            deadLetters.forEach(deadLetter -> sent.add(send(deadLetter, true)));
            for (int i = 0; i < sent.size(); i++) {
                await(sent.get(i), deadLetters.get(i));
            }
        } catch (KafkaException e) {
            close();
            throw KafkaFailures.explain(settings, e);
        } catch (UnavailableException e) {
            // The next try begins afresh, in case the topic was deleted.
            close();
            throw e;
        }
    }

    private void await(Future<RecordMetadata> sent, Letter deadLetter) {
        try {
            KafkaFailures.await(settings, sent, aclFor(settings.deadTopic()));
        } catch (UnavailableException e) {
            if (!(e.getCause() instanceof RecordTooLargeException)) {
                throw e;
            }
            KafkaFailures.await(settings, send(deadLetter, false));
        }
    }

    private Future<RecordMetadata> send(Letter deadLetter, boolean withRecord) {
        return producer()
                .send(new ProducerRecord<>(
                        settings.deadTopic(),
                        null,
                        withRecord ? deadLetter.key() : null,
                        withRecord ? deadLetter.value() : null,
                        DeadLetterHeaders.headersOf(deadLetter, withRecord)));
    }

    // Made on first use, as most workers never need one.
    private Producer<ByteBuffer, ByteBuffer> producer() {
        Producer<ByteBuffer, ByteBuffer> open = producer;
        if (open == null) {
            Map<String, Object> config = settings.internalProducer();
            open = KafkaFailures.construct(
                    settings,
                    () -> new KafkaProducer<>(config, new ByteBufferSerializer(), new ByteBufferSerializer()));
            producer = open;
        }
        return open;
    }

    @Override
    public void close() {
        Producer<ByteBuffer, ByteBuffer> open = producer;
        producer = null;
        if (open != null) {
            open.close(Duration.ZERO);
        }
    }
}
