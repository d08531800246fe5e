package dev.tally.publish.preview;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.Increments;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Series;
import dev.tally.fault.TallyException;
import dev.tally.kafka.ArrivalHeader;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.TopicRules;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.producer.KafkaAdminCalls;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Says what records would count, or why not, and writes nothing. */
public final class Preview {
    /** What becomes of a record. */
    public enum Result {
        COUNTED,
        FILTERED,
        DUPLICATE,
        TOMBSTONE,
        REJECTED
    }

    /** Receives each increment, and each record that gives none. */
    public interface Listener {
        void increment(
                String location, String entity, Series series, @Nullable String visitor, Instant time, long count);

        void notCounted(String location, Result result, String detail);

        /** Comes before a record's increments, with what its expressions gave and why some counter left it out. */
        void explanation(String detail);
    }

    private interface Decoding {
        void run() throws Rejection;
    }

    private record SeenId(long position, String location) {}

    private final RecordDecoder decoder;
    private final Listener listener;
    private final Increments increments = new Increments();
    /** Oldest first. */
    private final LinkedHashMap<String, SeenId> recentIds = new LinkedHashMap<>();

    private final Map<Result, Long> results = new EnumMap<>(Result.class);
    private long records;

    public Preview(RecordDecoder decoder, Listener listener) {
        this.decoder = decoder;
        this.listener = listener;
        increments.startExplaining();
    }

    public long count(Result result) {
        return results.getOrDefault(result, 0L);
    }

    /** The file's first records, as they would count if it were published to the topic now. */
    public void file(EventFile file, String topic, TopicRules rules, long limit) {
        file.forEach(rules, record -> {
            report(record.location(), "", () -> record.decode(decoder, topic, System.currentTimeMillis(), increments));
            return records < limit;
        });
    }

    /** The latest records of each topic. */
    public void topics(KafkaSettings kafka, List<String> topics, int limit) {
        KafkaAdminCalls.use(kafka, admin -> {
            topics.forEach(topic -> topic(admin, topic, limit));
            return records;
        });
    }

    private void topic(KafkaAdminCalls admin, String topic, int limit) {
        TopicDescription found = admin.describe(topic)
                .orElseThrow(() -> new TallyException("the topic " + topic + " does not exist: check --topic"));
        var latest =
                new PriorityQueue<>(Comparator.<ConsumerRecord<byte[], byte[]>>comparingLong(ConsumerRecord::timestamp)
                        .thenComparingLong(ConsumerRecord::offset));
        admin.reader().scanLatest(found, limit, record -> {
            latest.add(record);
            if (latest.size() > limit) {
                latest.remove();
            }
        });
        while (!latest.isEmpty()) {
            ConsumerRecord<byte[], byte[]> record = latest.remove();
            String partition = topic + "-" + record.partition() + "@";
            if (record.value() == null) {
                notCounted(partition + record.offset(), Result.TOMBSTONE, "it has no value");
            } else {
                report(
                        partition + record.offset(),
                        partition,
                        () -> decoder.decode(
                                new ConsumedRecord(
                                        record, topic, ArrivalHeader.of(record.headers(), record.timestamp())),
                                increments));
            }
        }
    }

    private void report(String location, String partition, Decoding decoding) {
        records++;
        try {
            decoding.run();
        } catch (Rejection e) {
            notCounted(location, Result.REJECTED, String.valueOf(e.getMessage()));
            return;
        }
        if (increments.size() == 0) {
            String why = explanation();
            notCounted(location, Result.FILTERED, why.isEmpty() ? "its list is empty" : why);
        } else if (!isRepeat(location, partition)) {
            results.merge(Result.COUNTED, 1L, Long::sum);
            String how = explanation();
            if (!how.isEmpty()) {
                listener.explanation(how);
            }
            for (int i = 0; i < increments.size(); i++) {
                listener.increment(
                        location,
                        new String(increments.text(), increments.entityStart(i), increments.entityLength(i), UTF_8),
                        Series.parse(new String(
                                increments.text(), increments.seriesStart(i), increments.seriesLength(i), UTF_8)),
                        increments.visitorLength(i) == 0
                                ? null
                                : new String(
                                        increments.text(),
                                        increments.visitorStart(i),
                                        increments.visitorLength(i),
                                        UTF_8),
                        Instant.ofEpochMilli(increments.timeMillis(i)),
                        increments.count(i));
            }
        }
    }

    private String explanation() {
        return Stream.concat(
                        Objects.requireNonNull(increments.explanation()).stream(),
                        increments.optionalFaults().stream()
                                .map(fault -> "an optional counter is skipped: " + fault.detail()))
                .collect(Collectors.joining("; "));
    }

    private boolean isRepeat(String location, String partition) {
        if (increments.idLength() == 0) {
            return false;
        }
        var oldest = recentIds.values().iterator();
        while (oldest.hasNext() && oldest.next().position() < records - decoder.duplicateWindow()) {
            oldest.remove();
        }
        String id = partition + increments.contentHash() + " "
                + new String(increments.text(), increments.idStart(), increments.idLength(), ISO_8859_1);
        SeenId earlier = recentIds.remove(id);
        recentIds.put(id, new SeenId(records, location));
        if (earlier != null) {
            notCounted(location, Result.DUPLICATE, "it has the id of " + earlier.location());
        }
        return earlier != null;
    }

    private void notCounted(String location, Result result, String detail) {
        results.merge(result, 1L, Long::sum);
        listener.notCounted(location, result, detail);
    }
}
