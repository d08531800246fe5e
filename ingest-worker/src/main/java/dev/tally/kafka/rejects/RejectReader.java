package dev.tally.kafka.rejects;

import dev.tally.event.Partition;
import dev.tally.kafka.BoundedConsumer;
import dev.tally.kafka.KafkaSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Follows the end of the dead-letter topic. Each read goes on from the one before. Not thread-safe. */
public final class RejectReader {
    private static final int MAX_LETTERS = 100_000;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private RejectCounter counter = new RejectCounter();
    private Map<TopicPartition, Long> beginnings = Map.of();
    private Map<TopicPartition, Long> starts = Map.of();
    private Map<TopicPartition, Long> next = new HashMap<>();

    /** The partitions are those that the workers read. */
    public RecentRejects read(KafkaSettings settings, Set<Partition> partitions) {
        return BoundedConsumer.use(settings, Map.of(), TIMEOUT, consumer -> {
            Map<TopicPartition, Long> ends = consumer.ends(consumer.partitionsOf(settings.deadTopic()));
            Map<TopicPartition, Long> first = consumer.starts(ends, end -> 0);
            // Letters that were deleted must not stay on show.
            if (!first.equals(beginnings) || ends.entrySet().stream().anyMatch(this::isOutOfReach)) {
                counter = new RejectCounter();
                beginnings = first;
                starts = consumer.starts(ends, end -> end - MAX_LETTERS);
                next = new HashMap<>(starts);
            }
            Instant deadline = Instant.now().plus(TIMEOUT);
            consumer.readWhile(Map.copyOf(next), ends, letter -> {
                counter.add(letter);
                next.put(new TopicPartition(letter.topic(), letter.partition()), letter.offset() + 1);
                return Instant.now().isBefore(deadline);
            });
            Instant now = Instant.now();
            return counter.summarize(
                    now, starts.equals(first), now.isBefore(deadline), time -> consumer.offsetsAt(partitions, time));
        });
    }

    /** The counter's memory grows with the letters that it has seen, and a topic can be made anew. */
    private boolean isOutOfReach(Map.Entry<TopicPartition, Long> end) {
        return end.getValue() - starts.getOrDefault(end.getKey(), 0L) > 2 * MAX_LETTERS
                || end.getValue() < next.getOrDefault(end.getKey(), 0L);
    }
}
