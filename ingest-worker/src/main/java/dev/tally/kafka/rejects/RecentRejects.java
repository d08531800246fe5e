package dev.tally.kafka.rejects;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tally.event.Partition;
import java.util.List;
import java.util.Map;

/**
 * The records that were first rejected in the last hour.
 *
 * @param byReason the commonest first
 * @param complete false if there are more than were read
 * @param since for each partition, the offset from which its records are to be set against these
 * @param latest a few of any age, newest first
 */
public record RecentRejects(
        Map<String, Long> byReason,
        boolean complete,
        @JsonIgnore Map<Partition, Long> since,
        List<Reject> latest) {
    @JsonProperty
    public long records() {
        return byReason.values().stream().mapToLong(Long::longValue).sum();
    }
}
