package dev.tally.publish.deadletter;

import dev.tally.ingest.log.RejectedAt;
import dev.tally.kafka.DeadLetterHeaders;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.header.Headers;

/**
 * What a dead letter, or its replayed copy, says about itself.
 *
 * @param first where the site sent the record
 * @param last where it was last rejected, which is what identifies the letter
 * @param timestamp the original record's
 */
public record DeadLetterInfo(String reason, String detail, RejectedAt first, RejectedAt last, long timestamp) {
    /** Empty for a record that no worker wrote. */
    static Optional<DeadLetterInfo> of(Headers headers) {
        List<RejectedAt> origins = DeadLetterHeaders.places(headers);
        if (origins.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new DeadLetterInfo(
                DeadLetterHeaders.text(headers, DeadLetterHeaders.REASON),
                DeadLetterHeaders.text(headers, DeadLetterHeaders.DETAIL),
                origins.get(0),
                origins.get(origins.size() - 1),
                DeadLetterHeaders.originalTimestamp(headers)));
    }

    /** The site's topic. */
    public String topic() {
        return first.partition().topic();
    }
}
