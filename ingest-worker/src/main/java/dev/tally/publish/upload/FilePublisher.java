package dev.tally.publish.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.decode.expression.Expressions;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.ValueSource;
import dev.tally.mapping.WireFormat;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.files.FileRecord;
import dev.tally.publish.producer.Checkpoint;
import dev.tally.publish.producer.CheckpointedSender;
import dev.tally.publish.producer.CollectedEventSender;
import dev.tally.publish.producer.KafkaAdminCalls;
import dev.tally.publish.producer.RecordPartitioner;
import dev.tally.store.format.MappingHistory;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Sends a file to a topic, each record once. Every transaction carries, in the topic {@code <name>.published}, how far
 * into the file it reaches, so a later run goes on from there, on any machine.
 */
public final class FilePublisher {
    /** Room for the key, the headers and Kafka's own framing. */
    private static final int RECORD_OVERHEAD_BYTES = 4_096;

    /** Ends the key under which a file's {@link FileFingerprint} is kept. */
    private static final String FINGERPRINT_KEY_SUFFIX = ".sample";

    private final KafkaSettings kafka;
    private final String topic;
    private final EventFile file;
    private final TopicRules rules;
    private final RecordDecoder decoder;
    private final List<Header> headers;
    private final boolean mappingReadsKey;
    private final Increments increments = new Increments();
    private long position;
    private long committed;

    /**
     * What the user chose.
     *
     * @param partitions for a topic that has to be made
     * @param again whether a file that has been sent whole is sent anew
     */
    public record Options(int partitions, boolean again) {}

    /** Earlier runs had dealt with the file's records up to {@code from}, and this one went on up to {@code to}. */
    public record Outcome(long from, long to) {}

    public FilePublisher(KafkaSettings kafka, String topic, EventFile file, Mapping mapping, RecordDecoder decoder) {
        this.kafka = kafka;
        this.topic = topic;
        this.file = file;
        this.rules = mapping.rules(topic);
        this.decoder = decoder;
        headers = mapping.wire() == WireFormat.AVRO_BARE
                ? List.of(new RecordHeader(Decoders.JSON_HEADER, new byte[0]))
                : List.of();
        mappingReadsKey = Expressions.sourcesRead(rules).anyMatch(source -> source.origin() == ValueSource.Origin.KEY);
    }

    /** Sends the good records, telling {@code progress} how far it is, until the end or until it should stop. */
    public Outcome send(FileCheck check, Options options, LongConsumer progress, BooleanSupplier shouldStop) {
        return KafkaAdminCalls.use(kafka, admin -> {
            TopicDescription target = admin.describeOrCreate(topic, options.partitions(), Map.of());
            checkLength(admin.checkEventTopic(topic), check);
            String name = kafka.publishedTopic();
            TopicDescription checkpoints = admin.describeOrCreate(
                    name, 1, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
            // By its id, as a topic that is made again holds nothing of the file.
            String key = target.topicId() + "." + check.contentDigest();
            try (var sender = new CheckpointedSender(kafka, admin, target, checkpoints, key)) {
                long recoveredPosition = sender.recover(CollectedEventSender.CommittedPosition.NONE)
                        .position();
                if (recoveredPosition == 0) {
                    EarlierRuns found =
                            findEarlierRuns(admin, checkpoints, target.topicId().toString(), check);
                    recoveredPosition = sender.limit() == Long.MAX_VALUE ? found.positionWithoutTopicId : 0;
                    if (recoveredPosition == 0 && !file.isPiped()) {
                        if (found.overlaps && !options.again() && sender.limit() == Long.MAX_VALUE) {
                            throw new TallyException(
                                    file.name() + " repeats records of a file that was published to " + topic
                                            + " before, so nothing was sent: put the new or mended records in a file of their own,"
                                            + " or count them all with --again");
                        }
                        sender.sendToCheckpointTopic(
                                key + FINGERPRINT_KEY_SUFFIX,
                                check.fingerprint().bytes());
                    }
                }
                // Piping the same event in twice is the plain way to count it twice.
                boolean sendsAgain = options.again() || file.isPiped();
                long from = sendsAgain && recoveredPosition == check.records() ? 0 : recoveredPosition;
                sender.seek(from);
                position = 0;
                committed = from;
                try {
                    if (from < check.records()) {
                        file.forEach(rules, record -> {
                            byte[] cachedKey = check.keys().take(record.json());
                            if (++position > from) {
                                send(record, cachedKey, sender, check);
                                if (sender.isCommitDue(position)) {
                                    committed = sender.commit(position).position();
                                }
                            }
                            progress.accept(position);
                            return position < check.records() && !shouldStop.getAsBoolean();
                        });
                    }
                    // A transaction that is sent again is committed whole or not at all.
                    if (position > committed && sender.limit() == Long.MAX_VALUE) {
                        committed = sender.commit(position).position();
                    }
                } catch (KafkaException | UnavailableException e) {
                    throw sendsAgain && position == check.records() ? outcomeUnknown(e) : e;
                }
                return new Outcome(from, committed);
            }
        });
    }

    /** Nothing tells a retry of the same command from a wish to count its records once more. */
    private TallyException outcomeUnknown(RuntimeException failure) {
        return new TallyException(
                "Kafka at " + kafka + " did not confirm the last records, but may have them all, so the same"
                        + " command could count them twice: publish them from a file, without --again, which sends only what is missing",
                failure);
    }

    private void checkLength(long maxMessageBytes, FileCheck check) {
        if (check.longestBytes() + RECORD_OVERHEAD_BYTES > maxMessageBytes) {
            throw new TallyException(file.name() + ", " + check.longestLocation() + " has " + check.longestBytes()
                    + " bytes, too many for the topic's max.message.bytes of " + maxMessageBytes
                    + "; nothing was sent");
        }
    }

    /** How far runs got with this file before the broker gave topic ids, and whether any sent a file that overlaps it. */
    private static final class EarlierRuns {
        long positionWithoutTopicId;
        boolean overlaps;
    }

    private static EarlierRuns findEarlierRuns(
            KafkaAdminCalls admin, TopicDescription checkpoints, String topicId, FileCheck check) {
        EarlierRuns found = new EarlierRuns();
        FileFingerprint fingerprint = check.fingerprint();
        String keyWithoutTopicId = MappingHistory.NO_TOPIC_ID + "." + check.contentDigest();
        admin.reader().scan(checkpoints, record -> {
            String recordKey = record.key() == null ? "" : new String(record.key(), UTF_8);
            if (recordKey.equals(keyWithoutTopicId)) {
                found.positionWithoutTopicId = Checkpoint.positionIn(record);
            } else if ((recordKey.startsWith(topicId) || recordKey.startsWith(MappingHistory.NO_TOPIC_ID))
                    && recordKey.endsWith(FINGERPRINT_KEY_SUFFIX)
                    && record.value() != null) {
                found.overlaps |= fingerprint.overlaps(FileFingerprint.parse(record.value()));
            }
        });
        return found;
    }

    private void send(FileRecord record, byte @Nullable [] knownKey, CheckpointedSender sender, FileCheck check) {
        // Not the event's own time: retention goes by this one, and Kafka refuses one that lies ahead.
        long now = System.currentTimeMillis();
        try {
            if (knownKey == null) {
                record.decode(decoder, topic, now, increments);
            }
        } catch (Rejection e) {
            if (check.bad() == 0) {
                throw new TallyException(file.name() + " changed while it was being sent, at " + record.location());
            }
            return;
        }
        byte[] key = knownKey == null ? RecordPartitioner.key(increments) : knownKey;
        sender.send(RecordPartitioner.hash(key), now, mappingReadsKey ? null : key, record.json(), headers);
    }
}
