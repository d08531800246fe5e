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
import java.util.PriorityQueue;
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

    /** Is told of each increment, and of each record that gives none. */
    public interface Listener {
        void increment(String place, String entity, Series series, @Nullable String visitor, Instant time, long count);

        void nothing(String place, Result result, String detail);
    }

    private interface Decoding {
        void run() throws Rejection;
    }

    private record Seen(long position, String place) {}

    private final RecordDecoder decoder;
    private final Listener listener;
    private final Increments out = new Increments();
    /** Oldest first. */
    private final LinkedHashMap<String, Seen> ids = new LinkedHashMap<>();

    private final Map<Result, Long> results = new EnumMap<>(Result.class);
    private long records;

    public Preview(RecordDecoder decoder, Listener listener) {
        this.decoder = decoder;
        this.listener = listener;
    }

    public long count(Result result) {
        return results.getOrDefault(result, 0L);
    }

    /** The file's first records, as they would count if it were published to the topic now. */
    public void file(EventFile file, String topic, TopicRules rules, long limit) {
        file.forEach(rules, record -> {
            show(record.place(), "", () -> record.decode(decoder, topic, System.currentTimeMillis(), out));
            return records < limit;
        });
    }

    /** The latest records of each topic. */
    public void topics(KafkaSettings kafka, List<String> topics, int limit) {
        KafkaAdminCalls.use(kafka, brokers -> {
            topics.forEach(topic -> topic(brokers, topic, limit));
            return records;
        });
    }

    private void topic(KafkaAdminCalls brokers, String topic, int limit) {
        TopicDescription found = brokers.describe(topic)
                .orElseThrow(() -> new TallyException("the topic " + topic + " does not exist: check --topic"));
        var latest =
                new PriorityQueue<>(Comparator.<ConsumerRecord<byte[], byte[]>>comparingLong(ConsumerRecord::timestamp)
                        .thenComparingLong(ConsumerRecord::offset));
        brokers.reader().scanLatest(found, limit, record -> {
            latest.add(record);
            if (latest.size() > limit) {
                latest.remove();
            }
        });
        while (!latest.isEmpty()) {
            ConsumerRecord<byte[], byte[]> record = latest.remove();
            String partition = topic + "-" + record.partition() + "@";
            if (record.value() == null) {
                nothing(partition + record.offset(), Result.TOMBSTONE, "it has no value");
            } else {
                show(
                        partition + record.offset(),
                        partition,
                        () -> decoder.decode(
                                new ConsumedRecord(
                                        record, topic, ArrivalHeader.of(record.headers(), record.timestamp())),
                                out));
            }
        }
    }

    private void show(String place, String partition, Decoding decoding) {
        records++;
        try {
            decoding.run();
        } catch (Rejection e) {
            nothing(place, Result.REJECTED, String.valueOf(e.getMessage()));
            return;
        }
        if (out.size() == 0) {
            nothing(place, Result.FILTERED, "it meets no counter's where, or its list is empty");
        } else if (!isRepeat(place, partition)) {
            results.merge(Result.COUNTED, 1L, Long::sum);
            for (int i = 0; i < out.size(); i++) {
                listener.increment(
                        place,
                        new String(out.text(), out.entityStart(i), out.entityLength(i), UTF_8),
                        Series.parse(new String(out.text(), out.seriesStart(i), out.seriesLength(i), UTF_8)),
                        out.visitorLength(i) == 0
                                ? null
                                : new String(out.text(), out.visitorStart(i), out.visitorLength(i), UTF_8),
                        Instant.ofEpochMilli(out.timeMillis(i)),
                        out.count(i));
            }
        }
    }

    private boolean isRepeat(String place, String partition) {
        if (out.idLength() == 0) {
            return false;
        }
        var oldest = ids.values().iterator();
        while (oldest.hasNext() && oldest.next().position() < records - decoder.duplicateWindow()) {
            oldest.remove();
        }
        String id =
                partition + out.contentHash() + " " + new String(out.text(), out.idStart(), out.idLength(), ISO_8859_1);
        Seen earlier = ids.remove(id);
        ids.put(id, new Seen(records, place));
        if (earlier != null) {
            nothing(place, Result.DUPLICATE, "it has the id of " + earlier.place());
        }
        return earlier != null;
    }

    private void nothing(String place, Result result, String detail) {
        results.merge(result, 1L, Long::sum);
        listener.nothing(place, result, detail);
    }
}
