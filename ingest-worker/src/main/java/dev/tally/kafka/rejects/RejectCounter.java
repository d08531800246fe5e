package dev.tally.kafka.rejects;

import dev.tally.event.Partition;
import dev.tally.ingest.log.OffsetSet;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.kafka.DeadLetterHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Counts dead letters by reason. A record counts once, at its first letter, although each recount writes another. */
final class RejectCounter {
    private static final Duration WINDOW = Duration.ofHours(1);
    private static final int LATEST = 10;

    /** The rejects of one minute. The timestamp is the first one's own, or negative. */
    private record Minute(long firstTimestamp, Map<String, Long> byReason, Map<Partition, Long> firstOffsets) {}

    private final OffsetSet seen = new OffsetSet();
    private final NavigableMap<Instant, Minute> minutes = new TreeMap<>();
    private final Deque<Reject> latest = new ArrayDeque<>();

    void add(ConsumerRecord<byte[], byte[]> letter) {
        List<RejectedAt> origins = DeadLetterHeaders.places(letter.headers());
        RejectedAt origin = origins.isEmpty() ? null : origins.get(origins.size() - 1);
        if (origin == null || !seen.add(origin)) {
            return;
        }
        Reject reject = Reject.of(letter, origin);
        Minute minute = minutes.computeIfAbsent(
                Instant.ofEpochMilli(reject.time()).truncatedTo(ChronoUnit.MINUTES),
                unused -> new Minute(
                        DeadLetterHeaders.originalTimestamp(letter.headers()), new HashMap<>(), new HashMap<>()));
        minute.byReason().merge(reject.reason(), 1L, Long::sum);
        minute.firstOffsets().merge(origin.partition(), origin.offset(), Math::min);
        latest.addFirst(reject);
        if (latest.size() > LATEST) {
            latest.removeLast();
        }
    }

    /**
     * @param fromFirst whether it was given the topic's letters from the first on
     * @param toLast and up to the last
     * @param offsetsAt gives every partition's offset at a time
     */
    RecentRejects summarize(
            Instant now, boolean fromFirst, boolean toLast, Function<Instant, Map<Partition, Long>> offsetsAt) {
        Instant start = now.minus(WINDOW);
        boolean coversWindow = fromFirst || minutes.lowerKey(start) != null;
        NavigableMap<Instant, Minute> recent = minutes.tailMap(start, true);
        Map<String, Long> counts = new TreeMap<>();
        Map<Partition, Long> since = new HashMap<>();
        if (!recent.isEmpty()) {
            // In a backlog, the records that were read within the hour are older than that.
            Instant first = Instant.ofEpochMilli(recent.firstEntry().getValue().firstTimestamp());
            boolean fromFirstReject = !first.isBefore(Instant.EPOCH) && (!coversWindow || first.isBefore(start));
            since.putAll(offsetsAt.apply(fromFirstReject ? first : start));
        }
        for (Minute minute : recent.values()) {
            minute.byReason().forEach((reason, count) -> counts.merge(reason, count, Long::sum));
            minute.firstOffsets().forEach((partition, offset) -> since.merge(partition, offset, Math::min));
        }
        Map<String, Long> byReason = new LinkedHashMap<>();
        counts.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .forEach(each -> byReason.put(each.getKey(), each.getValue()));
        return new RecentRejects(byReason, coversWindow && toLast, since, List.copyOf(latest));
    }
}
